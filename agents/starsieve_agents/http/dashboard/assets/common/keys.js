// Keyboard shortcuts.
import { useLayoutEffect } from "../vendor/preact.js";

/** Handlers by key. They rest while the reader types or a dialog is open. */
export function useKeys(handlers) {
  useLayoutEffect(() => {
    function handle(event) {
      const taken = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
      if (taken || event.ctrlKey || event.metaKey || event.altKey || !handlers[event.key]) return;
      event.preventDefault();
      handlers[event.key](event);
    }
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  });
}

/** Moves the focus by `step` among the elements, or to the first if none has it. */
export function moveFocus(elements, step) {
  const all = [...elements];
  const at = all.findIndex((element) => element.contains(document.activeElement));
  all[at < 0 ? 0 : at + step]?.focus();
}
