// What `up` does besides reconciling: previews of pull requests, and its HTTP server.
import { previewLink } from '../../../model/objects.ts';
import { configPlaces } from '../../../pull-requests/settings/config.ts';
import type { Opened, ServeOptions } from './session.ts';

export async function serve(options: ServeOptions, opened: Opened) {
  const { session } = opened;
  let { externalUrl } = options;
  session.setExternalUrl(externalUrl);
  const reviewing = await session.review({
    configPlaces: configPlaces(options.branchPlannerConfig, [process.env.RUNTIME_NAMESPACE, 'flux-system', 'default']),
    linkTo: (object, pull) => previewLink(externalUrl, object, pull),
  });
  if (!options.listen) return undefined;

  const server = await (await import('./serve-console.ts')).serveConsole(options.listen, options, opened, reviewing);
  externalUrl ??= server.url;
  session.setExternalUrl(externalUrl);
  return server;
}
