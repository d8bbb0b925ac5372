package dev.holdgate.ped.internal.control;

import dev.holdgate.format.act.ActId;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.rpc.Message;
import dev.holdgate.ped.rpc.Request;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The requests that a command sends to an owner. A reply is {@code DONE} with the results, {@link #BAD_ARGUMENT} with a
 * message, or {@link #BAD_POLICY} with the problems.
 */
final class Protocol {
    static final String REVOKE = "revoke";
    static final String LIFT = "lift";
    static final String REVOCATIONS = "revocations";
    static final String ORIGINS = "origins";
    static final String RESOLVE = "resolve";
    static final String CHECKPOINT = "checkpoint";
    static final String ROTATE_KEY = "rotate-key";

    static final String BAD_ARGUMENT = "bad-argument";
    static final String BAD_POLICY = "bad-policy";

    private Protocol() {}

    /** Carries out a request, and replies. It is read to its end first, so a malformed one changes nothing. */
    static void answer(Request request, Owner owner) throws IOException, MalformedCborException {
        Action action = parse(request.method(), request.arguments(), owner);
        request.arguments().end();
        CborWriter reply = request.startReply(Message.DONE);
        try {
            action.run(reply);
        } catch (PolicyException invalid) {
            reply = PolicyProtocol.write(request.startReply(BAD_POLICY), invalid);
        } catch (IllegalArgumentException e) {
            reply = request.startReply(BAD_ARGUMENT).text(String.valueOf(e.getMessage()));
        }
        request.send(reply);
    }

    private static Action parse(String verb, CborReader in, Owner owner) throws MalformedCborException, IOException {
        return switch (verb) {
            case REVOKE, LIFT -> {
                Revocation revocation = revocation(in);
                Attribution by = new Attribution(in.text(), in.text());
                yield out ->
                        write(out, verb.equals(REVOKE) ? owner.revoke(revocation, by) : owner.lift(revocation, by));
            }
            case ORIGINS ->
                out -> {
                    List<RevocationChange> all = owner.origins();
                    out.array(all.size());
                    all.forEach(origin -> out.bytes(EntryCodec.encode(Entry.RevokedOrLifted.of(origin))));
                };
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
            case StatusProtocol.STATUS -> out -> StatusProtocol.write(out, owner.status());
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

    static CborWriter write(CborWriter out, Revocation revocation, Attribution attribution) {
        return write(out, revocation).text(attribution.by()).text(attribution.reason());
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
