/** How often a property is tried. `TEST_RUNS=10` tries each ten times as often. */
export const runs = (usual: number): number => Math.ceil(usual * Number(process.env.TEST_RUNS ?? 1));
