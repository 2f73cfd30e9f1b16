// Showing the server's reports beside the code, and its map in a webview.

import * as path from "node:path";
import * as vscode from "vscode";
import type { ShowDocumentParams } from "vscode-languageclient/node";

let mapPanel: vscode.WebviewPanel | undefined;

/** Whether the document was a report of ours, which is then shown. */
export async function showPage(params: ShowDocumentParams): Promise<boolean> {
  const uri = vscode.Uri.parse(params.uri);
  if (uri.scheme !== "file" || path.basename(path.resolve(uri.fsPath, "../..")) !== "pages")
    return false;
  if (params.selection || vscode.workspace.getWorkspaceFolder(uri)) return false;
  if (params.external) {
    showMap(new TextDecoder().decode(await vscode.workspace.fs.readFile(uri)));
  } else if (uri.path.endsWith(".md")) {
    await vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
    await vscode.commands.executeCommand("markdown.preview.refresh");
  } else {
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
  }
  return true;
}

function showMap(page: string): void {
  mapPanel?.dispose();
  mapPanel = vscode.window.createWebviewPanel(
    "stemma.map",
    "Architecture Map",
    vscode.ViewColumn.Active,
    {
      enableScripts: true,
      retainContextWhenHidden: true,
      localResourceRoots: [],
    },
  );
  mapPanel.webview.html = page;
  mapPanel.webview.onDidReceiveMessage(openCode);
}

async function openCode(message: {
  type: string;
  root: string;
  path: string;
  line: number;
}): Promise<void> {
  if (message.type !== "open") return;
  const root = message.root.startsWith("file:")
    ? vscode.Uri.parse(message.root)
    : vscode.Uri.file(message.root);
  await openLine(root, message.path, message.line, vscode.ViewColumn.Beside);
}

/** The line counts from 1, as in the server's JSON. */
export async function openLine(
  root: vscode.Uri,
  file: string,
  line: number,
  viewColumn?: vscode.ViewColumn,
): Promise<void> {
  const start = new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.window.showTextDocument(vscode.Uri.joinPath(root, file), {
    selection: new vscode.Range(start, start),
    viewColumn,
  });
}
