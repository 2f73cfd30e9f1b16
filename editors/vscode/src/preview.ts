// Showing what resolving a file's conflicts would change, before it does.

import * as vscode from "vscode";
import {
  type ApplyWorkspaceEditParams,
  TextDocumentEdit,
  type TextEdit,
} from "vscode-languageclient/node";

const SCHEME = "stemma-proposal";
const CONFLICT = /^<{7,} /gm;

export class MergePreview implements vscode.Disposable {
  private readonly proposals = new Map<string, string>();
  private count = 0;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.proposals.get(uri.query),
  });

  /** Asks about an edit that takes conflicts away. Its label says by which rules. */
  async approves({ edit, label }: ApplyWorkspaceEditParams): Promise<boolean> {
    const [change, ...others] = edit.documentChanges ?? [];
    const isWanted = vscode.workspace.getConfiguration("stemma").get("previewMerges", true);
    if (!isWanted || others.length > 0 || !TextDocumentEdit.is(change)) return true;
    const document = await vscode.workspace.openTextDocument(
      vscode.Uri.parse(change.textDocument.uri),
    );
    const proposed = edited(document, change.edits as TextEdit[]);
    if (conflictsIn(proposed) >= conflictsIn(document.getText())) return true;

    const uri = document.uri.with({ scheme: SCHEME, query: String(++this.count) });
    this.proposals.set(uri.query, proposed);
    try {
      await vscode.commands.executeCommand("vscode.diff", document.uri, uri, "Proposed Merge", {
        preview: false,
      });
      const question = (label ?? "Resolve the conflict").replaceAll("](", "] (");
      return (await vscode.window.showInformationMessage(question, "Apply", "Discard")) === "Apply";
    } finally {
      this.proposals.delete(uri.query);
      await closeDiff(uri);
    }
  }

  dispose(): void {
    this.registration.dispose();
  }
}

function conflictsIn(text: string): number {
  return text.match(CONFLICT)?.length ?? 0;
}

/** The server sends edits in the order of the text. */
function edited(document: vscode.TextDocument, edits: TextEdit[]): string {
  const offset = (at: { line: number; character: number }) =>
    document.offsetAt(new vscode.Position(at.line, at.character));
  return edits.reduceRight(
    (text, { range, newText }) =>
      text.slice(0, offset(range.start)) + newText + text.slice(offset(range.end)),
    document.getText(),
  );
}

async function closeDiff(proposal: vscode.Uri): Promise<void> {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input }) =>
        input instanceof vscode.TabInputTextDiff && `${input.modified}` === `${proposal}`,
    );
  await vscode.window.tabGroups.close(tabs);
}
