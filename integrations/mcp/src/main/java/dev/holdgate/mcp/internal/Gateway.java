package dev.holdgate.mcp.internal;

import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.mcp.internal.server.Upstream;
import dev.holdgate.spi.Action;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What all connections to one server share. Any thread may call.
 *
 * <p>Outside an act, the server gets nothing that the client chose. Request IDs that do not count upwards are replaced,
 * the client's name becomes {@code holdgate}, unknown capabilities and a cancellation's reason are dropped, and an
 * error keeps only its code.
 *
 * <p>A request's 4xx status, other than 409, leaves the act released, since the request left. A server that takes 50
 * seconds to accept a write is killed, and a listing has at most 1,000 pages. Only the last 4,096 cursors pass without
 * an act.
 */
public final class Gateway {
    final Upstream upstream;
    final Duration listingLasts;
    final Consumer<String> notices;
    final Screens screens = new Screens();

    private final Gate gate;
    private final Intent intent;
    private final Call outline;
    private final AtomicLong inDoubt = new AtomicLong();

    /** The hashes of the cursors that the server has given out. */
    private final Recent<String, Boolean> cursors = new Recent<>();

    private volatile @Nullable Parsed parsed;

    private record Parsed(String text, Pin pin) {}

    /**
     * Makes one for the server that the intent names as its destination.
     *
     * @param listingLasts for how long one listing of the tools serves later calls, unless the server announces a change
     * @param notices takes, from any thread, the lines for the host, which may quote the policy
     */
    public Gateway(Gate gate, Intent intent, Upstream upstream, Duration listingLasts, Consumer<String> notices) {
        this.notices = notices;
        this.gate = gate;
        this.intent = intent;
        this.upstream = upstream;
        this.listingLasts = listingLasts;
        this.outline = Call.of(ConsequenceClass.MCP_CALL, "mcp")
                .at(upstream.address())
                .with(Call.SERVER, intent.destination());
    }

    public Session open(Session.Client client) throws IOException {
        return new Session(this, client);
    }

    /** Returns the pin as it is stored now, if it is this server's. */
    public Pin pin() throws Refusal {
        try {
            String text = gate.store().get(Pin.NAMESPACE, intent.destination());
            if (text == null) {
                throw Refusals.unpinnedServer("the server has not been pinned");
            }
            Parsed last = parsed;
            if (last == null || !last.text.equals(text)) {
                last = new Parsed(text, Pin.parse(text));
                parsed = last;
            }
            if (!last.pin.address().equals(outline.address())) {
                throw Refusals.unpinnedServer("another command or URL is pinned under the server's name");
            }
            return last.pin;
        } catch (IOException e) {
            throw Refusals.unpinnedServer("the server's pin cannot be read: " + e.getMessage());
        }
    }

    /** Describes an act. The method is written to the log, so it is null unless MCP defines it. */
    Call outline(@Nullable String method) {
        return method == null ? outline : outline.with(Call.VERB, method);
    }

    Outcome perform(Action action) {
        return noted(gate.perform(action, intent).outcome());
    }

    Outcome refuse(Call described, Refusal why) {
        return noted(gate.refuse(described, why, intent).outcome());
    }

    private Outcome noted(Outcome outcome) {
        if (outcome instanceof Outcome.Denied denial) {
            notices.accept("denied" + denial.id().map(id -> " act " + id).orElse("") + ": " + denial);
        } else if (outcome instanceof Outcome.InDoubt doubt) {
            inDoubt.incrementAndGet();
            notices.accept("act " + doubt.id() + " is in doubt: " + doubt.reason());
        }
        return outcome;
    }

    void issued(String cursor) {
        cursors.put(Upstream.hash(cursor), true);
    }

    boolean hasIssued(String cursor) {
        return cursors.get(Upstream.hash(cursor)) != null;
    }

    /** Returns how many calls were sent and never answered. */
    public long inDoubt() {
        return inDoubt.get();
    }
}
