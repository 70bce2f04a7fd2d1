// A React component that shows the figure, with a slider for its weight.

import { useEffect, useRef, useState } from "react";
import { type Shapewright, mount } from "shapewright";

export function Avatar(): React.JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [editor, setEditor] = useState<Shapewright>();
  const [problem, setProblem] = useState("");

  useEffect(() => {
    const life = new AbortController();
    const complain = (error: Error): void => void (life.signal.aborted || setProblem(error.message));
    if (canvas.current) mount(canvas.current, { signal: life.signal }).then(setEditor, complain);
    return () => life.abort();
  }, []);

  return (
    <figure>
      <canvas ref={canvas} style={{ width: 300, height: 400 }} />
      <label>
        Weight
        <input type="range" min={-1} max={1} step={0.01} disabled={!editor}
          onChange={(event) => editor?.setSlider("weight", event.target.value)} />
      </label>
      <figcaption>{problem}</figcaption>
    </figure>
  );
}
