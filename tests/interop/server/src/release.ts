// The file that the tests edit. It is not the entry script, so a reload has to infer it.
export const release: number = 1;
