/**
 * The wrapper that the guard uses by default, and that messages advise. It must need no value for
 * the baseline, and keep its proof under drift, contexts, named metrics and late feedback.
 */
export const DEFAULT_WRAPPER = "ramp";
