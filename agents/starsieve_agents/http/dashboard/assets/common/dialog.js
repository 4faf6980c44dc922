// Modal dialogs. The browser's own element keeps the focus inside and closes on Escape.
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
import { useSubmit } from "./load.js";
import { Button, IconButton, Problem } from "./parts.js";

export function Dialog({ title, close, wide, actions, children }) {
  const closedBy = wide ? "any" : "closerequest"; // a stray click must not lose a form, or a secret that is shown once
  const dialog = useRef();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    const element = dialog.current;
    element.showModal();
    (element.querySelector("input, textarea") ?? element).focus(); // not Close, which Space would press
    return () => {
      element.close();
      opener?.focus({ preventScroll: true });
    };
  }, []);
  return html`
    <dialog ref=${dialog} class=${wide && "wide"} aria-label=${title} tabindex="-1" closedby=${closedBy} onCancel=${close}>
      <header>
        <h2 dir="auto">${title}</h2>
        ${actions}
        <${IconButton} icon="X" label="Close" onClick=${close} />
      </header>
      ${children}
    </dialog>
  `;
}

/** Asks, runs `action` with the form's data, and closes once that has worked, unless it `stays`. */
export function FormDialog({ title, verb, danger, stays, action, close, children }) {
  const { submit, busy, error } = useSubmit(async (form) => {
    await action(form);
    if (!stays) close();
  });
  return html`
    <${Dialog} title=${title} close=${close}>
      <form class="stack" onSubmit=${submit}>
        ${children}
        <${Problem} error=${error} />
        <footer>
          <${Button} onClick=${close}>Cancel<//>
          <button class=${danger ? "danger" : "primary"} disabled=${busy}>${busy ? "Working…" : verb}</button>
        </footer>
      </form>
    <//>
  `;
}
