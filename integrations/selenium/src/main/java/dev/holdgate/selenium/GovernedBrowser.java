package dev.holdgate.selenium;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.spi.Gate;
import org.openqa.selenium.HasCapabilities;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.TakesScreenshot;
import org.openqa.selenium.WebDriver;

/**
 * Decorates a {@link WebDriver}, so that each thing that it does in a page is a {@code COMPUTER_USE} act.
 *
 * <p>Enter in a field is a {@code submit}, and keys sent to anything but a text field are a {@code click}. A rule for
 * uploads should test {@code files}, since a link can give any {@code text}.
 *
 * <p>It refuses {@code Actions}, pinned scripts and remote locators that are not Selenium's own; URLs other than HTTP,
 * HTTPS and {@code about:blank}, or with a user name, a control character or a backslash in the path; keys after a Tab
 * or an Enter; shortcuts other than select-all; and clicks or keys on an image map, or on an element that contains
 * links, controls or frames. It offers no DevTools, BiDi or bare driver.
 */
public final class GovernedBrowser {
    private GovernedBrowser() {}

    /**
     * Returns a driver that is also a {@link JavascriptExecutor} and a {@link TakesScreenshot}. Reading passes through.
     * Whatever else it and its elements are asked to do is an act, or is refused, and throws
     * {@link NotReleasedException} unless it is released. One thread at a time uses it, and nobody the bare driver.
     *
     * @throws IllegalArgumentException if the driver cannot run scripts, by which targets are read, or answers dialogs by itself
     */
    public static WebDriver of(Egress egress, WebDriver driver, Intent intent) {
        if (!(driver instanceof JavascriptExecutor)) {
            throw new IllegalArgumentException("the driver must be a JavascriptExecutor");
        }
        if (driver instanceof HasCapabilities real
                && !"ignore".equals(String.valueOf(real.getCapabilities().getCapability("unhandledPromptBehavior")))) {
            throw new IllegalArgumentException(
                    "start the driver with setUnhandledPromptBehaviour(IGNORE), or it answers dialogs by itself");
        }
        return new Guards(new Moves(Gate.of(egress), requireNonNull(intent, "intent"), driver), driver).driver();
    }
}
