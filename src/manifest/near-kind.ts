// Tells a mistyped kind from a kind that is another program's.
import { distance } from 'fastest-levenshtein';
import { kinds } from '../model/schema/kinds.ts';
import { isRecord } from '../support/json.ts';
import type { Finding } from './findings.ts';

export const groupOf = (apiVersion: string) => apiVersion.split('/').slice(0, -1).join('/');

function isNear(given: string, known: string): boolean {
  const [a, b] = [given.normalize('NFKC').trim().toLowerCase(), known.toLowerCase()];
  return a.length <= b.length + 2 && (distance(a, b) <= 2 || (a.length >= 6 && b.startsWith(a)));
}

/** What is wrong with a document whose kind nigari does not read, if it was meant to be read. */
export function kindFault(document: Record<string, unknown>): Pick<Finding, 'severity' | 'message'> | undefined {
  const { kind, metadata } = document;
  const apiVersion = String(document.apiVersion ?? '');
  const given = typeof kind === 'string' ? kind : '';
  const shown = JSON.stringify(given.slice(0, 60));
  if (kinds.Terraform.apiVersions.includes(apiVersion) && given !== 'TerraformRun')
    return { severity: 'error', message: given ? `must be Terraform, not ${shown}` : 'must be Terraform' };

  if (given === 'TerraformRun') return undefined;
  const all = Object.entries(kinds);
  const ofVersion = all.filter(([, { apiVersions }]) => apiVersions.includes(apiVersion));
  if (!given)
    return ofVersion.length && isRecord(metadata)
      ? { severity: 'warning', message: 'is missing, so this document is left out' }
      : undefined;
  const nearest = (among: typeof all) =>
    among
      .map(([name]) => name)
      .filter((name) => isNear(given, name))
      .sort((a, b) => distance(given, a) - distance(given, b))[0];
  const certain = nearest(ofVersion);
  if (certain) return { severity: 'error', message: `unknown kind ${shown}; did you mean "${certain}"?` };
  // In another group, a short name such as Socket is near by chance.
  const likely = isRecord(metadata) && nearest(all.filter(([name]) => !groupOf(apiVersion) || name.length > 6));
  return likely ? { severity: 'warning', message: `this ${shown} is left out; did you mean "${likely}"?` } : undefined;
}
