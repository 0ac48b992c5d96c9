import { basename, resolve } from 'node:path';
import { requireGiven } from '../../../manifest/paths.ts';
import { terraformApiVersion } from '../../../model/objects.ts';
import { folderFile, memberAnnotations } from '../../../model/sets.ts';
import { faultyFolderFile } from '../../../sets/folder-file.ts';
import { listFolders } from '../../../sets/listing.ts';
import { membersOf } from '../../../sets/members.ts';
import { folderSnapshot, locateFolder } from '../../../source/folder/folder.ts';
import type { GlobalOptions } from '../../options.ts';
import { note, printResult } from '../../output/print.ts';
import { reportLines } from '../../output/sets.ts';
import { yamlDocument } from '../../output/yaml.ts';

/** The objects that `nigari run DIR` works on. It opens no data folder. */
export async function discoverCommand(options: GlobalOptions, given: string): Promise<number> {
  requireGiven({ dirs: [given] });
  const dir = resolve(given);
  const { root, path: base } = locateFolder(dir);
  const listing = await listFolders({}, folderSnapshot(root, { skip: [resolve(options.data)], onFolder() {} }), base);
  const { namespace = 'default' } = options;
  const set = { namespace, name: '', uid: '', generation: 0, spec: {}, folderName: basename(dir) };
  const { members, faults, warnings } = membersOf(set, listing);
  const items = members.map(({ name, labels, spec }) => ({
    apiVersion: terraformApiVersion,
    kind: 'Terraform',
    metadata: { name, namespace, ...(Object.keys(labels).length > 0 && { labels }) },
    spec,
  }));
  // A manifest without the variables of its folder's file would plan something else.
  const faulty = members
    .filter(({ annotations }) => annotations[memberAnnotations.folderFile] === faultyFolderFile)
    .map(({ name }) => name);
  const errors = [
    ...faults.values(),
    ...faulty.map((name) => `${name} is left out, since its ${folderFile} is faulty.`),
  ];
  const { passedOver } = listing;
  const valid = items.filter(({ metadata }) => !faulty.includes(metadata.name));
  printResult(options, { items: valid, passedOver }, () => valid.map(yamlDocument).join(''));
  for (const line of reportLines({ objects: valid.length, passedOver, others: [], warnings, errors })) note(line);
  if (!listing.roots.length) note(`No root module or Terragrunt unit was found in ${given}.`);
  else if (options.output === 'text') note(`The paths start at ${given}, so save the manifests in that folder.`);
  return errors.length ? 1 : 0;
}
