package dev.holdgate.internal.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Outcome.Denied;
import java.nio.ByteBuffer;

/**
 * What a receiver of plain bytes is told when a stream is cut short. Its last line has a fixed form, because readers find
 * the end of the stream by it. The outward form comes before that line if it has a message of its own to give.
 */
final class Notice {
    private Notice() {}

    /** Returns the notice, or its last line alone if there is no room for more. */
    static ByteBuffer of(Denied why, int roomBytes) {
        String last = "\n[CUT SHORT: " + why.code().id() + "]\n";
        byte[] whole = ("\n" + why.outward() + last).getBytes(UTF_8);
        return ByteBuffer.wrap(isNeutral(why) || whole.length > roomBytes ? last.getBytes(UTF_8) : whole);
    }

    private static boolean isNeutral(Denied why) {
        Denied plain = new Denied(why.code(), why.rule(), why.reason(), why.remedy()).withRetry(why.retry());
        return why.message().equals(plain.message());
    }
}
