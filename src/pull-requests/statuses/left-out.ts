import type { Terraform } from '../../model/objects.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import type { TerraformSet } from '../../model/sets.ts';
import type { Home } from '../../reconcile/ports.ts';
import type { WatchedObject, WatchedSet } from '../context.ts';
import { type ConfigState, lists } from '../settings/config.ts';
import { type SourceSettings, sourceSettingsOf, wantsPreviews } from '../settings/preview-settings.ts';

/** An object or a set that wants previews, and has no token or no forge to get them from. */
export type LeftOut = (Omit<WatchedObject, 'settings'> | Omit<WatchedSet, 'settings'>) & {
  leftOut: string;
  settings: SourceSettings;
  /** The namespaces after which its overall status may be named. */
  statusNamespaces: string[];
};

export interface Fault {
  message: string;
  /** Absent if it has no Git source that it may read, and so belongs to no repository. */
  leftOut?: LeftOut;
}

/** Nothing, if it wants no previews. For a set, `object` is one with its template. */
export function faultOf(
  home: Home,
  { config, unreadable }: ConfigState,
  { object, set, version }: { object: Terraform; set?: TerraformSet; version: string },
  message: string,
): Fault | undefined {
  const { namespace, spec } = object;
  // A ConfigMap that cannot be read may list it.
  const mayBeListed = unreadable && spec.sourceRef?.kind === 'GitRepository';
  if (!wantsPreviews(object, mayBeListed ? { resources: [{ namespace }] } : config)) return undefined;
  let settings: SourceSettings | undefined;
  try {
    settings = sourceSettingsOf(home, object);
  } catch {
    // `message` reports this fault already.
  }
  if (!settings) return { message };
  const shared = config && lists(config, object) ? [config.secret.namespace] : [];
  const common = { settings, leftOut: message, statusNamespaces: [namespace, ...shared] };
  return { message, leftOut: set ? { ...common, set } : { ...common, object, ledger: emptyLedger, version } };
}
