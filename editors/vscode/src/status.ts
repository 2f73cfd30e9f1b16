// The status bar item: whether the server runs, and what it is busy with.

import * as vscode from "vscode";
import {
  type LanguageClient,
  type ProgressToken,
  State,
  type WorkDoneProgressBegin,
  type WorkDoneProgressEnd,
  type WorkDoneProgressReport,
} from "vscode-languageclient/node";

type Progress = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "stemma",
    vscode.StatusBarAlignment.Left,
  );
  private readonly work = new Map<ProgressToken, { title: string; percentage?: number }>();

  constructor() {
    this.item.name = "Stemma";
    this.item.show();
  }

  follow(client: LanguageClient): void {
    client.onDidChangeState(({ newState }) => {
      this.work.clear();
      void vscode.commands.executeCommand(
        "setContext",
        "stemma.running",
        newState === State.Running,
      );
      if (newState === State.Running) this.showWork();
      else if (newState === State.Starting)
        this.show("$(sync~spin) Stemma", "Starting", "stemma.showLog");
      else
        this.show(
          "$(warning) Stemma",
          "The server has stopped. Click to start it.",
          "stemma.restart",
        );
    });
  }

  showMissing(): void {
    this.show(
      "$(error) Stemma",
      "The server is not installed. Click to try again.",
      "stemma.restart",
    );
  }

  /** Shows the progress here, unless it needs the notification that has a Cancel button. */
  takes(token: ProgressToken, progress: Progress): boolean {
    if (progress.kind === "begin" && !progress.cancellable) this.work.set(token, progress);
    const known = this.work.get(token);
    if (known === undefined) return false;
    if (progress.kind === "end") this.work.delete(token);
    else this.work.set(token, { title: known.title, percentage: progress.percentage });
    this.showWork();
    return true;
  }

  dispose(): void {
    this.item.dispose();
  }

  private showWork(): void {
    const [work] = this.work.values();
    const share = work?.percentage ? ` ${work.percentage}%` : "";
    const text = work ? `$(sync~spin) Stemma: ${work.title}${share}` : "$(git-commit) Stemma";
    this.show(text, "Show the decisions behind the code at the cursor", "stemma.decisions.focus");
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command });
  }
}
