// The dialect of CEL that guardrail rules are written in.

export async function loadCel() {
  const { Environment } = await import('@marcbachmann/cel-js');
  return new Environment({
    unlistedVariablesAreDyn: true,
    homogeneousAggregateLiterals: false,
    enableOptionalTypes: true,
  });
}
