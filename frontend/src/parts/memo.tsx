import type { FunctionComponent } from "preact";
import { useMemo } from "preact/hooks";

/** Skips drawing a component again while its props hold the same data. Functions among them must not change. */
export function memo<P extends object>(Inner: FunctionComponent<P>): FunctionComponent<P> {
  return (props) => useMemo(() => <Inner {...props} />, [JSON.stringify(props)]);
}
