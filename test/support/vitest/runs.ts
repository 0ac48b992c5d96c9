/** How often a property is tried. `TEST_RUNS` is a factor: `npm run test:unit` sets 0.5, and 10 makes a long search. */
export const runs = (usual: number): number => Math.ceil(usual * Number(process.env.TEST_RUNS ?? 1));
