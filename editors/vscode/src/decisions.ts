// The tree of the decisions behind the symbol at the cursor.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { placeIn } from "./commands";

const RESTING_MS = 300;

interface Decision {
  kind: "record" | "commit";
  title?: string;
  summary?: string;
  date: string | null;
  path?: string;
  id?: string;
  status?: string;
  maker?: { name: string };
  rationale?: { text: string } | null;
  details?: string[];
  references?: { label: string; url: string | null }[];
  url?: string | null;
}

interface Why {
  root: string;
  target: string;
  confidence: number | null;
  decisions: Decision[];
  notices: string[];
}

class Row extends vscode.TreeItem {
  rows: Row[] = [];
}

export class DecisionsTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("stemma.decisions", {
    treeDataProvider: this,
  });
  private readonly subscriptions = [
    this.view,
    this.view.onDidChangeVisibility(() => this.askSoon()),
    vscode.window.onDidChangeActiveTextEditor(() => this.askSoon()),
    vscode.window.onDidChangeTextEditorSelection(() => this.askSoon()),
  ];
  private client?: LanguageClient;
  private asking?: vscode.CancellationTokenSource;
  private why?: Why;

  follow(client: LanguageClient): void {
    this.client = client;
    client.onNotification("stemma/didChangeDecisions", () => this.askSoon());
    client.onDidChangeState(() => this.askSoon());
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(parent?: Row): Row[] {
    const why = this.why;
    return parent?.rows ?? (why ? inOrder(why.decisions).map((one) => rowOf(one, why.root)) : []);
  }

  dispose(): void {
    this.asking?.cancel();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private askSoon(): void {
    this.asking?.cancel();
    this.asking = new vscode.CancellationTokenSource();
    const { token } = this.asking;
    setTimeout(() => token.isCancellationRequested || void this.ask(token), RESTING_MS);
  }

  private async ask(token: vscode.CancellationToken): Promise<void> {
    // There is no active editor while one of our reports has the focus.
    const editor = vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0];
    // In any other file the last answer stays, so that a record opened from here keeps its list.
    if (!this.view.visible || editor?.document.languageId !== "python" || !this.client?.isRunning())
      return;
    const why = await this.client
      .sendRequest<Why>("stemma/why", placeIn(editor), token)
      .catch(() => undefined);
    // Redrawing the same answer would fold what the user has unfolded.
    if (token.isCancellationRequested || JSON.stringify(why) === JSON.stringify(this.why)) return;
    this.why = why;
    const confidence = why?.confidence == null ? "" : ` · confidence ${why.confidence}`;
    this.view.description = why && `${why.target.split("::").at(-1)}${confidence}`;
    this.view.message = why?.notices.join(" ") || undefined;
    this.changed.fire();
  }
}

/** The records, and then the commits from the newest. */
function inOrder(decisions: Decision[]): Decision[] {
  const key = ({ kind, date }: Decision) => `${kind} ${date ?? ""}`;
  return [...decisions].sort((one, other) => key(other).localeCompare(key(one)));
}

function rowOf(decision: Decision, root: string): Row {
  const month = decision.date?.slice(0, 7);
  if (decision.kind === "record") {
    const file = vscode.Uri.joinPath(vscode.Uri.parse(root), decision.path ?? "");
    const record = leaf(`${decision.id} ${decision.title}`, "law", file);
    record.description = [decision.status, month].filter(Boolean).join(" · ");
    return record;
  }
  const commit = leaf(`${month} ${decision.summary}`, "git-commit");
  commit.description = decision.maker?.name;
  const links = [{ label: "The commit", url: decision.url }, ...(decision.references ?? [])];
  commit.rows = [
    ...(decision.rationale ? [leaf(decision.rationale.text, "quote")] : []),
    ...(decision.details ?? []).map((detail) => leaf(detail, "diff")),
    ...links.flatMap(({ label, url }) =>
      url?.startsWith("https://") ? [leaf(label, "link-external", vscode.Uri.parse(url))] : [],
    ),
  ];
  if (commit.rows.length > 0) commit.collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  return commit;
}

function leaf(label: string, icon: string, opens?: vscode.Uri): Row {
  const row = new Row(label);
  row.iconPath = new vscode.ThemeIcon(icon);
  row.command = opens && { title: "Open", command: "vscode.open", arguments: [opens] };
  return row;
}
