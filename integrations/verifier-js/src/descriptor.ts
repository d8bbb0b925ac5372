import { checkVersion, parse } from './cbor.js';
import { hash, int, list, oneOf, orUndefined, range, record, table, tstr, tuple, uint, uuid, where } from './shape.js';

export const actClass = where(tstr, (text) => /^[A-Z][A-Z0-9_]{0,63}$/.test(text), 'not a class');

// A string's length and order are those of its UTF-16 code units, as the profile's are.
const name = where(tstr, (text) => text.length <= 1024, 'a name past its limit');
const names = where(
  list(name, 0, 1000),
  (all) => all.slice(1).every((next, i) => (all[i] ?? next) < next),
  'not in strictly ascending order',
);

const short = where(tstr, (text) => text.length <= 256, 'text past its limit');
const labelKey = where(tstr, (text) => /^\w[\w./-]{0,62}$/.test(text), 'not the key of a label');
const labels = where(table(labelKey, short), ({ size }) => size >= 1 && size <= 32, 'not 1 to 32 labels');

const link = record({ agent: name }, { destinations: names, purposes: names, dataClasses: names });

const gpu = tuple({ ueid: tstr, model: tstr, driver: tstr, vbios: tstr });
const passed = tuple({ bundle: hash, issuer: tstr, key: tstr, issued: int, expiry: int, gpus: list(gpu) });
const failed = tuple({ bundle: hash, failure: tstr });
const appraisal = (item: unknown) => (Array.isArray(item) && item.length === 2 ? failed(item) : passed(item));

const intent = where(
  record(
    { destination: name },
    {
      purpose: name,
      model: name,
      tenant: name,
      agent: name,
      runtime: name,
      dataClass: name,
      residency: names,
      instructionSources: names,
      retrievalSources: names,
      memorySources: names,
      devices: names,
      user: name,
      delegation: tuple({ task: name, links: list(link, 1, 65) }),
      appraisals: list(appraisal, 1, 1000),
      labels,
      request: short,
    },
  ),
  ({ agent, delegation }) => delegation === undefined || agent === delegation.links.at(-1)?.agent,
  'the agent is not that of the last link',
);

const attribute = orUndefined((item) => {
  if (typeof item === 'string') return name(item);
  return Array.isArray(item) ? list(int)(item) : int(item);
});

const descriptor = record(
  {
    version: oneOf(1n),
    id: tuple({ run: uuid, sequence: uint }),
    intent,
    endpoint: orUndefined(record({ type: tstr, identity: tstr }, { jurisdiction: tstr })),
    class: actClass,
    custody: oneOf('device', 'host', 'emulated'),
    size: uint,
    measurement: orUndefined(record({ digest: hash }, { mantissaBits: range(0n, 52n) })),
    attributes: table(tstr, attribute),
  },
  {},
);

export type Descriptor = ReturnType<typeof descriptor>;

export function parseDescriptor(bytes: Uint8Array): Descriptor {
  return parse(bytes, descriptor);
}

export function readDescriptor(bytes: Uint8Array): Descriptor {
  checkVersion(bytes, Uint8Array.of(0));
  return parseDescriptor(bytes);
}
