// Finding the `stemma` program. Never in the workspace, which must not choose what runs.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const PROGRAM = process.platform === "win32" ? "stemma.exe" : "stemma";

export function findServer(): string | undefined {
  const chosen = chosenPath();
  // An editor started from a desktop often lacks the folder that pipx and uv install to.
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(os.homedir(), ".local", "bin"),
  ];
  const candidates = chosen ? [chosen] : folders.map((folder) => path.join(folder, PROGRAM));
  return candidates.find((file) => path.isAbsolute(file) && isExecutable(file));
}

export async function explainMissingServer(): Promise<void> {
  const chosen = chosenPath();
  const message = chosen
    ? `The setting stemma.path must be the full path of the stemma program, and ${chosen} is not.`
    : "Stemma's server is not installed. In a clone of Stemma, run `pipx install .` or `uv tool install .`.";
  const choice = await vscode.window.showErrorMessage(message, "Try Again", "Set Its Path");
  if (choice === "Try Again") await vscode.commands.executeCommand("stemma.restart");
  if (choice === "Set Its Path")
    await vscode.commands.executeCommand("workbench.action.openSettings", "stemma.path");
}

function chosenPath(): string {
  const chosen = vscode.workspace.getConfiguration("stemma").get("path", "");
  return chosen.replace(/^~(?=[/\\])/, () => os.homedir());
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
