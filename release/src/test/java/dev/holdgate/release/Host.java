package dev.holdgate.release;

import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.Ped;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.TextStream;
import dev.holdgate.payments.Payments;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testkit.Recipient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * The program that wrote the frozen states, and that opens them again. Each act gives {@link #RELEASED}, {@code in doubt},
 * {@code pending}, or its denial's code and rule.
 */
final class Host implements AutoCloseable {
    static final String RELEASED = "released";

    private final Egress egress;
    private final Recipient bank = new Recipient();
    private final HttpClient client;

    Host(Ped ped) throws IOException {
        egress = Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(1 << 20)))
                .ped(ped)
                .build();
        // An idempotency key is kept for its origin, which must therefore not depend on a free port.
        URI proxy = URI.create(bank.origin());
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(ProxySelector.of(new InetSocketAddress(proxy.getHost(), proxy.getPort())))
                .build();
    }

    Egress egress() {
        return egress;
    }

    Recipient bank() {
        return bank;
    }

    Outcome hold(String tenant, int floats) {
        Destination response = Destination.buffer(ByteBuffer.allocate(floats * Float.BYTES));
        return egress.hold(
                        Tensor.of(new float[floats]),
                        Intent.to("app").tenant(tenant).into(response))
                .release()
                .join();
    }

    String tensor(String tenant) {
        return describe(hold(tenant, 1));
    }

    String text(String... tokens) {
        try (TextStream stream = egress.stream(Intent.to("app").into(Destination.buffer(ByteBuffer.allocate(256))))) {
            for (String token : tokens) {
                stream.write(token);
            }
            return describe(stream.finish());
        } catch (StreamCutException cut) {
            return describe(cut.denial());
        }
    }

    String order(String tenant, String id) {
        return call(() -> egress.invoke(
                "order", "{\"id\":\"" + id + "\"}", Intent.to("tools").tenant(tenant), _ -> true));
    }

    String pay(String key, int cents, String payee) {
        HttpRequest transfer = HttpRequest.newBuilder(URI.create("http://bank.example/transfers"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(
                        "{\"amount\":%d,\"currency\":\"EUR\",\"payer\":\"treasury\",\"payee\":\"%s\"}"
                                .formatted(cents, payee)))
                .build();
        return call(() -> Payments.of(egress, client)
                .send(transfer, key, Intent.to("bank").tenant("acme")));
    }

    private static String call(Supplier<?> act) {
        try {
            var _ = act.get();
            return RELEASED;
        } catch (NotReleasedException e) {
            return describe(e.outcome());
        }
    }

    static String describe(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Released _ -> RELEASED;
            case Outcome.InDoubt _ -> "in doubt";
            case Outcome.Pending _ -> "pending";
            case Outcome.Denied denied -> denied.code().id() + " " + denied.rule();
        };
    }

    @Override
    public void close() {
        try (bank;
                client) {
            egress.close();
        }
    }
}
