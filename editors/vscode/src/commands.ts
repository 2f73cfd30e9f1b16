// The client offers each of the server's commands. Here they get their argument.

import * as vscode from "vscode";

const RUN_PROJECT_CODE = [
  "stemma.fix",
  "stemma.verify",
  "stemma.resolveAndVerify",
  "stemma.killMutant",
];

export interface Place {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

/** What to send for a command, or nothing if it must not run. The palette gives no arguments. */
export async function argumentsFor(
  command: string,
  given: unknown[],
): Promise<unknown[] | undefined> {
  if (RUN_PROJECT_CODE.includes(command) && !vscode.workspace.isTrusted) {
    void explainRestrictedMode();
    return undefined;
  }
  const options = isPlainObject(given[0]) ? given[0] : {};
  const place = { ...currentPlace(), ...options };
  if (place.textDocument === undefined) {
    void vscode.window.showInformationMessage("Put the cursor in a file of the project first.");
    return undefined;
  }
  if (command !== "stemma.decide") return [place];
  const title = await vscode.window.showInputBox({
    title: "Record a Decision",
    placeHolder: "What was decided, in a few words",
  });
  return title ? [{ ...place, title }] : undefined;
}

/** One of our reports may have the focus, with the code beside it. */
function currentPlace(): Partial<Place> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const isOurs = ({ uri }: vscode.TextDocument) =>
    uri.scheme === "file" && vscode.workspace.getWorkspaceFolder(uri);
  const editor = [activeTextEditor, ...visibleTextEditors].find(
    (one) => one && isOurs(one.document),
  );
  const chosen = editor ?? activeTextEditor;
  return chosen ? placeIn(chosen) : {};
}

export function placeIn(editor: vscode.TextEditor): Place {
  const { line, character } = editor.selection.active;
  return { textDocument: { uri: editor.document.uri.toString() }, position: { line, character } };
}

function isPlainObject(value: unknown): value is Partial<Place> {
  return value instanceof Object && !(value instanceof vscode.Uri);
}

async function explainRestrictedMode(): Promise<void> {
  const choice = await vscode.window.showWarningMessage(
    "This runs the project's code, which Restricted Mode does not allow.",
    "Manage Workspace Trust",
  );
  if (choice) await vscode.commands.executeCommand("workbench.trust.manage");
}
