package dev.holdgate.format.text;

import dev.holdgate.Refusal;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Screen;
import java.util.Map;

/** Screens one text that has no tokens. */
public final class PlainScreen implements TextScreen {
    private final Screen screen = new Screen(ContentRules.NONE);

    private boolean ended;

    public void read(String text) throws Refusal {
        screen.read(text);
    }

    @Override
    public void adopt(ContentRules rules) throws Refusal {
        screen.adopt(rules.in(Place.TEXT));
    }

    @Override
    public void end() throws Refusal {
        screen.end();
        ended = true;
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public boolean hasSettled() {
        return screen.hasSettled();
    }

    @Override
    public StringBuilder take() {
        return screen.take();
    }

    @Override
    public Map<String, Long> close() {
        screen.close();
        return screen.counts();
    }
}
