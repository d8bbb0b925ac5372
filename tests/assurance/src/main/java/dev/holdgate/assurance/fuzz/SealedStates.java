package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.ProviderState;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.Gate;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** A provider's state, as it comes back from a chat memory. */
final class SealedStates implements Format {
    private static final String PLAIN = "a signature";
    private static final Intent INTENT = Intent.to("app").tenant("acme");

    /** Sealing asks a controller for nothing but a key. */
    private static final Egress EGRESS = answering(Egress.class, answering(Gate.class, new byte[Digest.BYTES]));

    private static <T> T answering(Class<T> type, Object answer) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, _, _) -> answer));
    }

    /** Only the seed may open, and any text must come back from its own seal. */
    @Override
    public boolean read(byte[] input) {
        String units = ByteBuffer.wrap(input).asCharBuffer().toString();
        require(ProviderState.open(EGRESS, INTENT, ProviderState.seal(EGRESS, INTENT, units))
                .equals(Optional.of(units)));
        Optional<String> opened = ProviderState.open(EGRESS, INTENT, new String(input, UTF_8));
        require(opened.orElse(PLAIN).equals(PLAIN));
        return opened.isPresent();
    }

    @Override
    public List<byte[]> seeds() {
        return texts(ProviderState.seal(EGRESS, INTENT, PLAIN));
    }
}
