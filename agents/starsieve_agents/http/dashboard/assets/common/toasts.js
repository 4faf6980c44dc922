// One short message at a time, at the foot of the window.
import { html, useEffect, useState } from "../vendor/preact.js";

const SHOWN_MS = 7000;
let show;

export const toast = (text, more) => show({ text, ...more });

/** Wraps an action so that the reader hears of its failure. */
export const reporting =
  (action) =>
  (...given) =>
    action(...given).catch((error) => toast(error.message, { bad: true }));

export function Toasts() {
  const [message, setMessage] = useState();
  show = setMessage;
  useEffect(() => {
    const hide = () => setMessage((latest) => (latest === message ? null : latest));
    const timer = setTimeout(hide, message?.bad ? 3 * SHOWN_MS : SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);
  return html`
    <div class="toasts" aria-live="polite">
      ${message && html`
        <div class="toast ${message.bad ? "bad" : ""}">
          <p>${message.text}</p>
          ${message.undo && html`<button onClick=${message.undo}>Undo</button>`}
        </div>
      `}
    </div>
  `;
}
