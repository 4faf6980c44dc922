// Hooks that fetch data and run actions.
import { useEffect, useState } from "../vendor/preact.js";

/**
 * Runs `load` whenever `inputs` change, and again `every` so many milliseconds while the tab is seen.
 * The last data stays while the next is awaited, and answers that come too late are dropped.
 */
export function useLoad(load, inputs, { every, delay = 0 } = {}) {
  const [state, setState] = useState({});
  const [attempt, setAttempt] = useState(0);
  const wanted = [...inputs, attempt];
  useEffect(() => {
    let timer;
    let current = true;
    async function run(first) {
      if (first || !document.hidden) {
        const outcome = await Promise.resolve()
          .then(load)
          .then(
            (data) => ({ data, error: null }),
            (error) => ({ error }),
          );
        if (current) setState((before) => ({ ...before, ...outcome, answers: wanted }));
      }
      if (current && every) timer = setTimeout(run, every);
    }
    timer = setTimeout(run, delay, true);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, wanted);
  const busy = !state.answers?.every((input, index) => input === wanted[index]);
  return { data: state.data, error: state.error, busy, reload: () => setAttempt((count) => count + 1) };
}

/** For a form: `submit` runs the action once at a time, and keeps its error. */
export function useSubmit(action) {
  const [state, setState] = useState({});
  async function submit(event) {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    setState(
      await action(new FormData(event.target)).then(
        () => ({}),
        (error) => ({ error }),
      ),
    );
  }
  return { ...state, submit };
}
