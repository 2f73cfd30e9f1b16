import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { createClient } from "./client";
import { DecisionsTree } from "./decisions";
import { explainMissingServer, findServer } from "./executable";
import { MergePreview } from "./preview";
import { search } from "./search";
import { Status } from "./status";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const status = new Status();
  const preview = new MergePreview();
  const decisions = new DecisionsTree();
  const log = vscode.window.createOutputChannel("Stemma", { log: true });

  async function start(): Promise<void> {
    await deactivate();
    const executable = findServer();
    if (executable === undefined) {
      status.showMissing();
      void explainMissingServer();
      return;
    }
    client = createClient(executable, { status, preview, log });
    status.follow(client);
    decisions.follow(client);
    // The client tells the user why it could not start.
    await client.start().catch(() => {});
  }

  // One at a time: two clients cannot register the same commands.
  let starting = Promise.resolve();
  const restart = () => {
    starting = starting.then(start);
    return starting;
  };

  context.subscriptions.push(
    status,
    preview,
    decisions,
    log,
    vscode.commands.registerCommand("stemma.restart", restart),
    vscode.commands.registerCommand("stemma.find", search),
    vscode.commands.registerCommand("stemma.showLog", () => log.show()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("stemma.path")) void restart();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  await stopping?.dispose().catch(() => {});
}
