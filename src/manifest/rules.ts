// Finds the guardrail rules that would hold every plan, because they do not parse.

import { formatIssue } from '../model/schema/issues.ts';
import { loadCel } from '../plan/guardrails/rules.ts';
import { messageOf } from '../support/errors.ts';
import type { Finding } from './findings.ts';
import type { Loaded } from './load.ts';

export async function checkRules({ manifests }: Loaded): Promise<Finding[]> {
  const rules = [...manifests.values()].flatMap(({ file, line, id, content }) => {
    const own = content?.kind === 'Terraform' ? content.spec.guardrails?.rules : undefined;
    return (own ?? []).map(({ when }, index) => ({ file, line, object: id, when, index }));
  });
  if (!rules.length) return [];

  const cel = await loadCel();
  return rules.flatMap(({ when, index, ...place }): Finding[] => {
    try {
      cel.parse(when);
      return [];
    } catch (error) {
      const [cause] = messageOf(error).split('\n');
      const path = ['spec', 'guardrails', 'rules', index, 'when'];
      return [{ severity: 'error', ...place, message: formatIssue({ path, message: `is not CEL. ${cause}` }) }];
    }
  });
}
