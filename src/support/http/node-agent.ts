// For a library that takes nothing but an agent of node:http: the same proxy and authorities as the client has.
import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { proxyFor } from './proxy.ts';
import { caPaths, type TlsSettings, trustedCertificates } from './trust.ts';

export function nodeAgentFor(url: URL, tls: TlsSettings): HttpAgent {
  const proxy = proxyFor(url, process.env);
  const ca = trustedCertificates(caPaths());
  const toServer = { ...tls, ca: tls.ca ?? ca };
  const isSecure = url.protocol === 'https:';
  if (!proxy) return isSecure ? new HttpsAgent({ keepAlive: true, ...toServer }) : new HttpAgent({ keepAlive: true });
  if (!isSecure) return new HttpProxyAgent(proxy.url, { ca });

  // The constructor's options are for the connection to the proxy, and `options` for the one to the server.
  const agent = new HttpsProxyAgent(proxy.url, { ca });
  Object.assign(agent.options, toServer);
  return agent;
}
