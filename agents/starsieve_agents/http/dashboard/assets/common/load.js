// Hooks that fetch data and run actions.
import { useEffect, useState } from "../vendor/preact.js";

const same = (one, other) => Boolean(one?.every((input, index) => input === other[index]));

/**
 * Runs `load` whenever `inputs` change, and again `every` so many milliseconds while the tab is seen.
 * The last data stays while the next is awaited, but not once the answer for other inputs has failed.
 * Answers that come too late are dropped. `asked` is when the data was asked for, by `performance.now()`.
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
        const asked = performance.now();
        const outcome = await Promise.resolve()
          .then(load)
          .then(
            (data) => ({ data, asked, inputs, error: null }),
            (error) => ({ error }),
          );
        const kept = (before) => same(before.inputs, inputs) && before;
        if (current) setState((before) => ({ ...kept(before), ...outcome, answers: wanted }));
      }
      if (current && every) timer = setTimeout(run, every);
    }
    timer = setTimeout(run, delay, true);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, wanted);
  const { data, error, asked, answers } = state;
  return { data, error, asked, busy: !same(answers, wanted), reload: () => setAttempt((count) => count + 1) };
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
