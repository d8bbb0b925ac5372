package dev.holdgate.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.upokecenter.cbor.CBORObject;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.merkle.Merkle;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The parts of a vector about a receipt, in a log of three records. */
final class ReceiptDraft {
    static final String ORIGIN = "holdgate/vectors";
    static final Signer LOG = Signer.fromSeed(ORIGIN, Draft.bytes(32, 4));
    static final Signer OTHER = Signer.fromSeed(ORIGIN, Draft.bytes(32, 5));

    final CBORObject validated =
            Draft.list(1, 1_767_225_600_000L, 3, 4, 1, Draft.list("rule"), new Draft().descriptor.EncodeToBytes());

    /** The record between the two, and whether the receipt has it too. */
    CBORObject middle = Draft.list(2, 0, 1);

    boolean withMiddle;
    CBORObject ending = Draft.list(3, 0, 2);
    UnaryOperator<byte[]> firstRecord = UnaryOperator.identity();
    UnaryOperator<byte[]> lastRecord = UnaryOperator.identity();

    /** The text before it is signed, and the note after. */
    UnaryOperator<byte[]> text = UnaryOperator.identity();

    UnaryOperator<byte[]> note = UnaryOperator.identity();
    Consumer<CBORObject> whole = _ -> {};
    UnaryOperator<byte[]> encoded = UnaryOperator.identity();
    Signer signer = LOG;

    /** Makes it the receipt of a stream that was cut short. */
    ReceiptDraft cutShort() {
        middle = Draft.list(22, 0, 1, 40, 3, new byte[32]);
        withMiddle = true;
        ending = Draft.list(24, 0, 2, "EF-012", "rule", "why");
        return this;
    }

    ObjectNode build() {
        byte[] first = firstRecord.apply(validated.EncodeToBytes());
        byte[] last = lastRecord.apply(ending.EncodeToBytes());
        Digest between = Merkle.leafHash(middle.EncodeToBytes());
        Digest left = Merkle.nodeHash(Merkle.leafHash(first), between);
        Digest root = Merkle.nodeHash(left, Merkle.leafHash(last));
        byte[] body = text.apply(
                (ORIGIN + "\n3\n" + Base64.getEncoder().encodeToString(root.toBytes()) + "\n").getBytes(UTF_8));
        byte[] signature = Draft.HEX.parseHex(signer.verifier().id() + Draft.HEX.formatHex(signer.sign(body)));
        byte[] lines = ("\n— " + ORIGIN + " " + Base64.getEncoder().encodeToString(signature) + "\n").getBytes(UTF_8);
        CBORObject receipt = Draft.list(
                "holdgate receipt",
                1,
                note.apply(ByteBuffer.allocate(body.length + lines.length)
                        .put(body)
                        .put(lines)
                        .array()),
                Draft.list(
                        Draft.list(
                                0,
                                first,
                                Draft.list(
                                        between.toBytes(), Merkle.leafHash(last).toBytes())),
                        Draft.list(2, last, CBORObject.NewArray().Add(left.toBytes()))));
        if (withMiddle) {
            CBORObject proof = Draft.list(
                    Merkle.leafHash(first).toBytes(), Merkle.leafHash(last).toBytes());
            receipt.get(3).Insert(1, Draft.list(1, middle.EncodeToBytes(), proof));
        }
        whole.accept(receipt);
        ObjectNode vector = Judge.JSON
                .createObjectNode()
                .put("receipt", Draft.HEX.formatHex(encoded.apply(receipt.EncodeToBytes())));
        vector.putArray("keys").add(LOG.verifier().toString());
        return vector;
    }

    static UnaryOperator<byte[]> editing(UnaryOperator<String> edit) {
        return bytes -> edit.apply(new String(bytes, UTF_8)).getBytes(UTF_8);
    }
}
