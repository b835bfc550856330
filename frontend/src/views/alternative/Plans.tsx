import type { Block } from "../../document";
import { AwaitDocument, Document } from "../../parts/Document";
import { Await } from "../../parts/feedback";
import { useAnswer, type Answer } from "../../requests";
import { undo, work } from "../../state/store";
import type { Plan } from "../../types";
import { applying, type Advice, type Question } from "./state";

interface PlansProps {
  question: Question;
  advice: Answer<Advice>;
  selected: Plan | undefined;
  onSelect(plan: Plan): void;
}

export function Plans({ question, advice, selected, onSelect }: PlansProps) {
  const remedy = work.value.past.length > 0 && (
    <button type="button" onClick={undo}>
      Undo that
    </button>
  );
  return (
    <div id="plans" class="stack">
      <Await answer={advice} label="Finding plans" remedy={remedy}>
        {({ document, standing }) => (
          <>
            <Document blocks={document} selected={selected} onSelect={onSelect} onApply={applying(advice)} />
            {standing === "blocked" && <Obstacles question={advice.stale ? null : question} />}
          </>
        )}
      </Await>
    </div>
  );
}

function Obstacles({ question }: { question: Question | null }) {
  const answer = useAnswer<Block[]>("alternative/obstacles", question);
  return <AwaitDocument answer={answer} label="Finding what is in the way" />;
}
