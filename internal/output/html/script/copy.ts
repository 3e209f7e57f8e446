import { find, html } from "./dom.ts";

export function addCopyButton(command: HTMLElement): void {
  const code = find(command, "code");
  const button = html("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("blur", () => button.replaceChildren("Copy"));
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      button.replaceChildren("Copied");
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.replaceChildren("Selected");
    }
  });
  command.append(button);
}
