package dev.holdgate.format.text;

import dev.holdgate.Generation;
import dev.holdgate.Refusal;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Screen;
import java.util.Map;

/**
 * The first of two screens for a text whose parts a provider's client has joined with a separator. Nobody can tell that from
 * the same characters of the model's own, and a match may lie across it. So the text is screened here with each separator as a
 * character that patterns do not see, and then goes to the second screen as it was.
 */
final class JoinedText {
    /** A format character that Unicode has deprecated. */
    private static final String UNSEEN = Character.toString(0x206F);

    private final Screen screen = new Screen(ContentRules.NONE);
    private final Place place;
    private final String separator;
    private boolean hasRules;

    JoinedText(Place place, String separator) {
        this.place = place;
        this.separator = separator;
    }

    /** Each of these three returns what the second screen is to read next. */
    String adopt(ContentRules next) throws Refusal {
        ContentRules here = next.in(place);
        hasRules |= !here.rules().isEmpty();
        screen.adopt(here);
        return take();
    }

    String read(String piece) throws Refusal {
        screen.read(hasRules ? piece.replace(separator, UNSEEN) : piece);
        return take();
    }

    String end(Generation.FinishReason why) throws Refusal {
        if (why == Generation.FinishReason.STOP) {
            screen.end();
        } else {
            screen.endEarly("");
        }
        return take();
    }

    private String take() {
        String text = screen.take().toString();
        return hasRules ? text.replace(UNSEEN, separator) : text;
    }

    Map<String, Long> close() {
        screen.close();
        return screen.counts();
    }
}
