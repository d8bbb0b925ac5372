import assert from 'node:assert/strict';
import { generateKeyPairSync, sign } from 'node:crypto';
import { test } from 'node:test';
import { decode, encode } from 'cbor2';
import { sha256 } from '../src/crypto.js';
import { verifyReceipt } from '../src/index.js';
import { hex } from '../src/vector.js';
import { descriptor, vectors } from './fixtures.js';

const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const spki = publicKey.export({ format: 'der', type: 'spki' });
const id = sha256(spki).subarray(0, 4);
const key = `log+${id.toString('hex')}+${Buffer.concat([Uint8Array.of(2), spki]).toString('base64')}`;

// cbor2 would encode a Buffer as an object.
const bytes = (from: Uint8Array) => new Uint8Array(from);
const line = (signature: Uint8Array) => `\u2014 log ${Buffer.concat([id, signature]).toString('base64')}\n`;
const good = (text: Buffer) => line(sign('sha256', text, privateKey));

function receipt(signatures = good, act: Uint8Array = descriptor, origin = 'log'): Uint8Array {
  const records = [encode([1, 0, 3, 4, 0, ['rule'], bytes(act)]), encode([3, 0, 9])];
  const hashes = records.map((record) => bytes(sha256(Uint8Array.of(0), record)));
  const text = `${origin}\n2\n${sha256(Uint8Array.of(1), ...hashes).toString('base64')}\n`;
  const note = bytes(Buffer.from(`${text}\n${signatures(Buffer.from(text))}`));
  return encode(['holdgate receipt', 1, note, records.map((record, i) => [i, record, [hashes[1 - i]]])]);
}

const verdict = (of: Uint8Array, keys = [key]) => verifyReceipt(of, keys).verdict;

test('accepts a receipt signed with ECDSA', () => {
  const result = verifyReceipt(receipt(), [key]);
  assert(result.verdict === 'ACCEPT', result.reason);
  assert.deepEqual(result.verified.digest, sha256(descriptor));
  assert.deepEqual(result.verified.release, { type: 3n, act: 0n, after: 9n, index: 1n });
});

test('says what left a stream that was cut short', () => {
  const vector = vectors.find(({ name }) => name === 'a stream that was cut short');
  assert(vector && 'receipt' in vector);
  const result = verifyReceipt(hex(vector.receipt), vector.keys);
  assert(result.verdict === 'ACCEPT', result.reason);
  assert('bytes' in result.verified.release);
  assert.deepEqual([result.verified.release.bytes, result.verified.cut?.code, result.verified.cut?.exact], [40n, 'EF-012', true]);
});

test('refuses an ECDSA signature that is not DER', () => {
  const raw = (text: Buffer) => line(sign('sha256', text, { key: privateKey, dsaEncoding: 'ieee-p1363' }));
  assert.equal(verdict(receipt(raw)), 'INVALID');
});

test('refuses a bad line of a trusted key beside a good one', () => {
  assert.equal(verdict(receipt((text) => good(text) + good(Buffer.from('other')))), 'INVALID');
});

test('takes 1 to 100 signature lines', () => {
  const verdicts = [0, 100, 101].map((count) => verdict(receipt((text) => good(text).repeat(count))));
  assert.deepEqual(verdicts, ['INVALID', 'ACCEPT', 'INVALID']);
});

test('keeps a U+FEFF before the origin', () => {
  assert.equal(verdict(receipt(good, descriptor, '\ufefflog')), 'INVALID');
});

test('refuses a malformed trusted key', () => {
  for (const bad of ['', 'log', key.replace('+', '+0'), `${key}=`]) assert.equal(verdict(receipt(), [key, bad]), 'INVALID');
});

test('accepts the deepest descriptor', () => {
  const act = decode<Map<number, Map<number, unknown>>>(bytes(descriptor));
  act.get(2)?.set(14, [[new Uint8Array(32), 'issuer', 'key', 0, 1, [['ueid', 'model', 'driver', 'vbios']]]]);
  assert.equal(verdict(receipt(good, encode(act))), 'ACCEPT');
});
