// Searching code and decisions from the palette.

import * as vscode from "vscode";
import { openLine } from "./pages";

interface Places {
  root: string;
  places: { path: string; line: number; text: string }[];
}

export async function search(): Promise<void> {
  const text = await vscode.window.showInputBox({
    title: "Search Code and Decisions",
    placeHolder: "What it is about, in your own words",
  });
  if (!text) return;
  const found = await vscode.commands.executeCommand<Places | undefined>("stemma.places", {
    list: "matches",
    text,
  });
  if (found === undefined) return;
  const items = found.places.map((place) => ({
    ...place,
    label: place.text,
    description: `${place.path}:${place.line}`,
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: items.length > 0 ? text : `Nothing matches "${text}"`,
    matchOnDescription: true,
  });
  if (chosen) await openLine(vscode.Uri.parse(found.root), chosen.path, chosen.line);
}
