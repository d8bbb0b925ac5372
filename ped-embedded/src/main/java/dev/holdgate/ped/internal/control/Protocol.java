package dev.holdgate.ped.internal.control;

import dev.holdgate.internal.act.ActId;
import dev.holdgate.internal.cbor.CborReader;
import dev.holdgate.internal.cbor.CborWriter;
import dev.holdgate.internal.cbor.MalformedCborException;
import dev.holdgate.internal.state.Epochs;
import dev.holdgate.internal.state.Resolution;
import dev.holdgate.internal.state.Revocation;
import dev.holdgate.ped.PolicyException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * One request and one reply for each connection, each a sequence of CBOR items.
 *
 * <pre>
 * request: version, verb, arguments...
 * reply:   version, DONE, results... | version, FAILED or BAD_ARGUMENT, message | version, BAD_POLICY, problems
 * </pre>
 */
final class Protocol {
    static final int VERSION = 1;
    static final int MAX_REQUEST_BYTES = 64 << 10;
    static final int MAX_REPLY_BYTES = 64 << 20;

    static final String REVOKE = "revoke";
    static final String LIFT = "lift";
    static final String REVOCATIONS = "revocations";
    static final String RESOLVE = "resolve";
    static final String CHECKPOINT = "checkpoint";
    static final String ROTATE_KEY = "rotate-key";

    static final String DONE = "done";
    static final String FAILED = "failed";
    static final String BAD_ARGUMENT = "bad-argument";
    static final String BAD_POLICY = "bad-policy";

    private Protocol() {}

    static CborWriter message(String kind) {
        return new CborWriter().integer(VERSION).text(kind);
    }

    /** Reads the start of a message. */
    static String kind(CborReader in) throws MalformedCborException, IOException {
        long version = in.integer();
        if (version != VERSION) {
            throw new IOException("control messages of version " + version + " and " + VERSION + " do not mix");
        }
        return in.text();
    }

    /** Carries out a request, and returns the reply. A malformed request changes nothing. */
    static CborWriter answer(byte[] request, Owner owner) {
        try {
            CborReader in = new CborReader(request);
            Action action = parse(kind(in), in, owner);
            in.end();
            return run(action);
        } catch (PolicyException invalid) {
            return PolicyProtocol.write(message(BAD_POLICY), invalid);
        } catch (IOException | MalformedCborException | RuntimeException e) {
            return message(FAILED).text(String.valueOf(e.getMessage()));
        }
    }

    private static CborWriter run(Action action) throws IOException {
        CborWriter reply = message(DONE);
        try {
            action.run(reply);
            return reply;
        } catch (IllegalArgumentException e) {
            return message(BAD_ARGUMENT).text(String.valueOf(e.getMessage()));
        }
    }

    private static Action parse(String verb, CborReader in, Owner owner) throws MalformedCborException, IOException {
        return switch (verb) {
            case REVOKE, LIFT -> {
                Revocation revocation = revocation(in);
                yield out -> write(out, verb.equals(REVOKE) ? owner.revoke(revocation) : owner.lift(revocation));
            }
            case REVOCATIONS ->
                out -> {
                    List<Revocation> all = owner.revocations();
                    out.array(all.size());
                    all.forEach(revocation -> write(out, revocation));
                };
            case RESOLVE -> {
                Resolution resolution = new Resolution(ActId.parse(in.text()), in.integer() != 0, in.text());
                yield _ -> owner.resolve(resolution);
            }
            case CHECKPOINT -> out -> out.bytes(owner.checkpoint());
            case ROTATE_KEY -> out -> out.text(owner.rotateKey().toString());
            case PolicyProtocol.RELOAD ->
                out -> PolicyProtocol.write(out, owner.policy().reload());
            case PolicyProtocol.START_SHADOW -> {
                Path file = Path.of(in.text());
                yield _ -> owner.policy().startShadow(file);
            }
            case PolicyProtocol.SHADOW_REPORT ->
                out -> PolicyProtocol.write(out, owner.policy().shadowReport());
            case PolicyProtocol.STOP_SHADOW ->
                out -> PolicyProtocol.write(out, owner.policy().stopShadow());
            case ReviewProtocol.LIST ->
                out -> ReviewProtocol.write(out, owner.reviews().list());
            case ReviewProtocol.SHOW -> ReviewProtocol.showing(in, owner);
            case ReviewProtocol.APPROVE -> ReviewProtocol.approval(in, owner);
            case ReviewProtocol.DENY -> ReviewProtocol.denial(in, owner);
            default -> throw new IOException("the owner's release does not know this request");
        };
    }

    static CborWriter write(CborWriter out, Revocation revocation) {
        return out.array(2).text(revocation.scope().name()).text(revocation.name());
    }

    static Revocation revocation(CborReader in) throws MalformedCborException {
        return new Revocation(Revocation.Scope.valueOf(in.array(2).text()), in.text());
    }

    private static void write(CborWriter out, Epochs epochs) {
        out.integer(epochs.policy()).integer(epochs.revocation());
    }

    static Epochs epochs(CborReader in) throws MalformedCborException {
        return new Epochs(in.integer(), in.integer());
    }

    interface Action {
        void run(CborWriter reply) throws IOException;
    }
}
