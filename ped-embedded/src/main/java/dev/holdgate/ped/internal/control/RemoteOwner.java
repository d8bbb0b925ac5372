package dev.holdgate.ped.internal.control;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.policy.live.PolicyControl;
import dev.holdgate.ped.internal.review.Reviewing;
import dev.holdgate.ped.rpc.Connection;
import dev.holdgate.ped.rpc.Message;
import dev.holdgate.ped.rpc.RpcClient;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An owner in another process, reached through its socket. */
final class RemoteOwner implements Owner {
    private final SocketFile file;
    private final Duration timeout;

    RemoteOwner(Path state, Duration timeout) {
        this.file = new SocketFile(state);
        this.timeout = timeout;
    }

    /** Nobody took the call, so nothing was asked. */
    static final class UnreachableException extends IOException {
        UnreachableException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    @Override
    public Epochs revoke(Revocation revocation, Attribution attribution) throws IOException {
        return ask(Protocol.REVOKE, out -> Protocol.write(out, revocation, attribution), Protocol::epochs);
    }

    @Override
    public Epochs lift(Revocation revocation, Attribution attribution) throws IOException {
        return ask(Protocol.LIFT, out -> Protocol.write(out, revocation, attribution), Protocol::epochs);
    }

    @Override
    public List<Revocation> revocations() throws IOException {
        return ask(Protocol.REVOCATIONS, _ -> {}, in -> {
            List<Revocation> all = new ArrayList<>();
            for (int left = in.array(); left > 0; left--) {
                all.add(Protocol.revocation(in));
            }
            return all;
        });
    }

    @Override
    public List<RevocationChange> origins() throws IOException {
        return ask(Protocol.ORIGINS, _ -> {}, in -> {
            List<RevocationChange> all = new ArrayList<>();
            for (int left = in.array(); left > 0; left--) {
                if (EntryCodec.decode(in.bytes()) instanceof Entry.Revoked origin) {
                    all.add(origin.change());
                }
            }
            return all;
        });
    }

    @Override
    public void resolve(Resolution resolution) throws IOException {
        var _ = ask(
                Protocol.RESOLVE,
                out -> out.text(resolution.act().toString())
                        .integer(resolution.effected() ? 1 : 0)
                        .text(resolution.by()),
                _ -> true);
    }

    @Override
    public byte[] checkpoint() throws IOException {
        return ask(Protocol.CHECKPOINT, _ -> {}, CborReader::bytes);
    }

    @Override
    public Verifier rotateKey() throws IOException {
        return ask(Protocol.ROTATE_KEY, _ -> {}, in -> Verifier.parse(in.text()));
    }

    @Override
    public OwnerStatus status() throws IOException {
        return ask(StatusProtocol.STATUS, _ -> {}, StatusProtocol::read);
    }

    @Override
    public PolicyControl policy() {
        return new RemotePolicy(this);
    }

    @Override
    public Reviewing reviews() {
        return new ReviewProtocol.Remote(this);
    }

    <T> T ask(String method, Consumer<CborWriter> arguments, Result<T> result) throws IOException {
        try (RpcClient client = new RpcClient(_ -> connect(), timeout)) {
            Message reply = client.call(method, arguments).join();
            T value = switch (reply.kind()) {
                case Message.DONE -> result.read(reply.body());
                case Protocol.BAD_POLICY -> throw PolicyProtocol.invalid(reply.body());
                case Protocol.BAD_ARGUMENT ->
                    throw new IllegalArgumentException(reply.body().text());
                default -> throw new MalformedCborException("the reply has an unknown status");
            };
            reply.body().end();
            return value;
        } catch (MalformedCborException e) {
            throw unanswered(e.getMessage(), e);
        } catch (CompletionException e) {
            throw explained(requireNonNull(e.getCause()));
        }
    }

    private Connection connect() throws UnreachableException {
        try {
            return Connection.over(file.connect());
        } catch (IOException e) {
            throw new UnreachableException(e);
        }
    }

    private IOException explained(Throwable failure) {
        return switch (failure) {
            case RuntimeException badArgument -> throw badArgument;
            case UnreachableException unreachable -> unreachable;
            case RpcClient.FailedException failed ->
                new IOException("the running owner answered: " + failed.getMessage(), failed);
            case TimeoutException late -> unanswered("nothing came within " + timeout.toSeconds() + " s", late);
            default -> unanswered(failure.getMessage(), failure);
        };
    }

    private static IOException unanswered(@Nullable String why, Throwable cause) {
        return new IOException(
                "the running owner did not answer (" + why
                        + "), so the request may or may not have taken hold: run the command again",
                cause);
    }

    interface Result<T> {
        T read(CborReader reply) throws MalformedCborException;
    }
}
