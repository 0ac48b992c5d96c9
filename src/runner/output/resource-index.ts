// Indexes the resources in state, and the providers and modules in use, without any sensitive value.

import { join } from 'node:path';
import { listedModules } from '../../engine/cli/init/data-folder.ts';
import type { State } from '../../engine/formats/state.ts';
import { redactAddress } from '../../masking/masks.ts';
import type { IndexedResource } from '../../model/records/resources.ts';
import { toIndexBlob } from '../../model/records/resources.ts';
import { nameOfObject } from '../../plan/describe.ts';
import { secretsAmong } from '../../plan/outputs.ts';
import { packIdentities } from '../../plan/ownership/identity.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { keyedHash } from '../../support/hash.ts';
import type { EngineServices } from '../services.ts';

/** Some providers use a resource's whole content as its ID. */
const idLimit = 2048;

/** It goes into the job's report, unless the index on record is of this state already. It returns whether it was not. */
export async function indexState(services: EngineServices, state: State): Promise<boolean> {
  const { job, host, report, output } = services;
  const uses = usesOf(services);
  // A value that has become a secret has to go from the index too.
  const madeWith = JSON.stringify([uses, job.inputs.secrets.toSorted()]);
  const of = keyedHash(job.salt, 'index', state.lineage, state.serial, madeWith).slice(0, 16);
  const indexedAt = Date.now();
  if (of === (report.current().index?.of ?? job.recovery.index)) {
    report.add({ indexedAt });
    return false;
  }
  const masks = output.masksWith(secretsAmong(state.outputs));
  const plain = (text: string) => (text.length > idLimit || masks.find(text).length ? '' : text);
  const resources = state.resources().map(({ address, type, provider, id, arn, deposed }): IndexedResource => {
    const shown = nameOfObject({ address: redactAddress(address, output.redact), deposed });
    return plain(arn) ? [shown, type, provider, plain(id), arn] : [shown, type, provider, plain(id)];
  });
  try {
    const blob = await host.blobs.put('index', toIndexBlob([...resources, ...uses]));
    report.add({
      indexedAt,
      index: {
        blob,
        of,
        state: { lineage: state.lineage, serial: state.serial },
        count: resources.length,
        identities: packIdentities(resources),
      },
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    output.log(`Warning: Its resources were not indexed. ${messageOf(error)}`);
  }
  return true;
}

/** A source may hold credentials: before its host, or in any parameter but `ref`. */
function withoutCredentials(source: string): string {
  const [address = '', query = ''] = source.split('?');
  const ref = new URLSearchParams(query).get('ref');
  return address.replace(/(?<=\/\/)[^/]*@/, '') + (ref ? `@${ref}` : '');
}

function usesOf({ driver, output }: EngineServices): IndexedResource[] {
  const installed = driver.installed();
  const providers = Object.entries(installed.versions).flatMap(([name, version]): IndexedResource[] => {
    const source = /^provider (.+)/.exec(name)?.[1];
    return source ? [[`provider["${source}"]`, 'provider', '', `${source}@${version}`]] : [];
  });
  const modules = listedModules(join(driver.files.downloadedModules, 'modules.json'))
    .filter(({ Key }) => `module ${Key}` in installed.modules)
    .map(
      ({ Key, Source, Version }): IndexedResource => [
        `module.${Key.replaceAll('.', '.module.')}`,
        'module',
        '',
        output.redact(withoutCredentials(Source) + (Version ? `@${Version}` : '')),
      ],
    );
  return [...providers, ...modules].sort();
}
