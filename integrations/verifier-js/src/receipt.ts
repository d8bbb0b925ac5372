import { checkVersion, parse } from './cbor.js';
import { type Checkpoint, verifyCheckpoint } from './checkpoint.js';
import { sha256 } from './crypto.js';
import { type Descriptor, parseDescriptor } from './descriptor.js';
import { parseKey } from './keys.js';
import { included } from './merkle.js';
import { bstr, hash, int, list, oneOf, range, tstr, tuple, uint } from './shape.js';
import { check, refused, type Result, within } from './verdict.js';

const MAX_BYTES = 4 * 1024 * 1024;
const PREFIX = Buffer.from('\x70holdgate receipt');

const leaf = tuple({ index: uint, record: bstr, proof: list(hash) });
const receipt = tuple({
  label: oneOf('holdgate receipt'),
  version: oneOf(1n),
  checkpoint: bstr,
  leaves: list(leaf, 2, 3),
});
const validated = tuple({
  type: oneOf(1n),
  wall: int,
  policyEpoch: int,
  revocationEpoch: int,
  disk: range(0n, 1n),
  rules: list(tstr),
  descriptor: bstr,
});
const released = tuple({ type: oneOf(3n), act: int, after: int });
const streamReleased = tuple({ type: oneOf(23n), act: int, after: int, bytes: int, chunks: int, digest: hash });
const release = (item: unknown) => (Array.isArray(item) && item[0] === 23n ? streamReleased(item) : released(item));
const streamed = tuple({ type: oneOf(22n), act: int, after: int, bytes: int, chunks: int, digest: hash });
const cutShort = tuple({ type: oneOf(24n), act: int, after: int, code: tstr, rule: tstr, reason: tstr });

export interface VerifiedReceipt {
  checkpoint: Checkpoint;
  descriptor: Descriptor;
  digest: Uint8Array;
  validation: ReturnType<typeof validated> & { index: bigint };
  /** What left: the whole act, or if there is a `cut`, a stream's progress. */
  release: ReturnType<typeof release | typeof streamed> & { index: bigint };
  /** Why the rest of a stream was denied. Unless it is `exact`, more may have left than `release` says. */
  cut?: ReturnType<typeof cutShort> & { index: bigint; exact: boolean };
}

export function verifyReceipt(bytes: Uint8Array, trustedKeys: readonly string[]): Result<VerifiedReceipt> {
  try {
    const verified = verify(bytes, trustedKeys);
    const reason = verified.cut ? 'validated, released in part and cut short' : 'validated and released';
    return { verdict: 'ACCEPT', reason, verified };
  } catch (error) {
    return refused(error);
  }
}

function verify(bytes: Uint8Array, trustedKeys: readonly string[]): VerifiedReceipt {
  const parts = within('receipt', () => {
    checkVersion(bytes, PREFIX);
    check(bytes.length <= MAX_BYTES, 'more than 4 MiB');
    // Copied, so that the result holds no view of the caller's bytes.
    return parse(Buffer.from(bytes), receipt);
  });
  const keys = within('trusted key', () => trustedKeys.map(parseKey));
  const checkpoint = within('checkpoint', () => verifyCheckpoint(parts.checkpoint, keys));

  const [first, second, third] = parts.leaves;
  check(first !== undefined && second !== undefined, 'fewer than two leaves');
  check(first.index < second.index && (!third || second.index < third.index), 'the leaves are out of order');
  check(
    parts.leaves.every((each) => included(each, checkpoint)),
    'a record is not in the log',
  );

  const validation = within('first record', () => parse(first.record, validated));
  const descriptor = within('descriptor', () => parseDescriptor(validation.descriptor));
  const outcome = within('second record', () => (third ? parse(second.record, streamed) : parse(second.record, release)));
  check(outcome.act === first.index, 'the release of another act');
  const verified = {
    checkpoint,
    descriptor,
    digest: sha256(validation.descriptor),
    validation: { ...validation, index: first.index },
    release: { ...outcome, index: second.index },
  };
  if (!third) return verified;
  const cut = within('third record', () => parse(third.record, cutShort));
  check(cut.act === first.index, 'the end of another act');
  return { ...verified, cut: { ...cut, index: third.index, exact: second.index + 1n === third.index } };
}
