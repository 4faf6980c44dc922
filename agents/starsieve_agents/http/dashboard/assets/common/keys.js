// Keyboard shortcuts.
import { useLayoutEffect } from "../vendor/preact.js";

/** Only Shift makes a capital, so that Caps Lock cannot turn one judgement into many. */
const keyOf = ({ key, shiftKey }) => (key.length > 1 ? key : shiftKey ? key.toUpperCase() : key.toLowerCase());

const REPEATABLE = ["j", "k"];

/** Handlers by key. They rest while the reader types, and while a dialog is open unless they are its own. */
export function useKeys(handlers, { inDialog = false } = {}) {
  useLayoutEffect(() => {
    function handle(event) {
      const covered = !inDialog && document.querySelector("dialog[open]");
      if (covered || event.target.closest("input, textarea, select") || !event.key) return;
      const key = keyOf(event);
      if (event.ctrlKey || event.metaKey || event.altKey || !handlers[key]) return;
      event.preventDefault();
      if (!event.repeat || REPEATABLE.includes(key)) handlers[key](event);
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
