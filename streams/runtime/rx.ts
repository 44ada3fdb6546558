import type { Observable, OperatorFunction } from "rxjs";

// `deno doc --lint` accepts another package's type in a public signature only behind an alias
// that is marked internal. Users see through these to RxJS's own types.

/**
 * An RxJS `Observable`.
 *
 * @internal
 */
export type Stream<Item> = Observable<Item>;

/**
 * An RxJS `OperatorFunction`.
 *
 * @internal
 */
export type Operator<In, Out> = OperatorFunction<In, Out>;
