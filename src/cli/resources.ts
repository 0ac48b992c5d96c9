import type { Resource } from '../client/client.ts';
import { readyOf } from '../model/status.ts';
import { table } from './output.ts';

export function resourceTable(resources: Resource[]): string {
  const rows = resources.map(({ metadata, spec, status }) => {
    const ready = readyOf(status);
    const state = `${ready?.status ?? 'Unknown'}${spec.suspend ? ' (suspended)' : ''}`;
    return [
      metadata.namespace,
      metadata.name,
      state,
      ready?.reason ?? '',
      ready?.message ?? 'Not seen by a controller yet',
    ];
  });
  return table([['NAMESPACE', 'NAME', 'READY', 'REASON', 'MESSAGE'], ...rows]);
}
