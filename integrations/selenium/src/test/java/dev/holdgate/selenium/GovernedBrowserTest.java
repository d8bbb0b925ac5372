package dev.holdgate.selenium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Cookie;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.Keys;
import org.openqa.selenium.UnexpectedAlertBehaviour;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WrapsDriver;
import org.openqa.selenium.WrapsElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.support.pagefactory.ByChained;
import org.openqa.selenium.support.ui.Select;

/** Real headless Chromium, which can resolve no host, on two sites of the test's own. */
class GovernedBrowserTest {
    private static final String CHECKOUT = """
        <script>addEventListener('click', () => navigator.sendBeacon('/clicked'), true)</script>
        <div id=all><form id=order method=post action=/buy><input id=item name=item><input name=action type=hidden value=x>
        <label><input id=secret type=password><input id=file type=file></label><button id=buy><b id=word>Buy</b></button></form>
        <select id=size><option>S<option>L</select><button id=ask onclick="window.said = confirm('Sure?')">Ask</button></div>""";

    private static ChromeDriver bare;

    @TempDir
    private Path directory;

    @AutoClose
    private Shop shop;

    @AutoClose
    private Shop other;

    @AutoClose
    private Site site;

    private WebDriver driver;

    @BeforeAll
    static void startChromium() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Outside.program("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        options.setUnhandledPromptBehaviour(UnexpectedAlertBehaviour.IGNORE);
        bare = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Outside.program("chromedriver").toFile())
                        .build(),
                options);
    }

    @AfterAll
    static void stopChromium() {
        if (bare != null) {
            bare.quit();
        }
    }

    @BeforeEach
    void open() throws IOException {
        shop = new Shop();
        other = new Shop();
        shop.page = CHECKOUT;
        other.page = CHECKOUT;
        site = Site.open(directory, """
            rules:
              - {name: shopping, effect: allow, class: COMPUTER_USE, address: '%1$s', verb: [navigate, click, type, submit], durability: process}
              - {name: dialogs, effect: allow, class: COMPUTER_USE, address: dialog, verb: dismiss}
              - {name: one-script, effect: allow, class: COMPUTER_USE, verb: script, when: 'args.script == "return [arguments[0]]"'}
              - {name: forms-stay, effect: deny, when: 'has(args.target) && has(args.target.form) && args.target.form.origin != "%1$s"'}
              - {name: careful, effect: review, purpose: careful, verb: click}
            """.formatted(shop.origin()));
        driver = governed("any");
        driver.get(shop.origin());
    }

    private WebDriver governed(String purpose) {
        return GovernedBrowser.of(site.egress(), bare, Intent.to("browser").purpose(purpose));
    }

    private WebElement find(String id) {
        return driver.findElement(By.id(id));
    }

    /** A request that the page makes now arrives after any that a click would have made. */
    private void assertNothingHappened() {
        bare.executeAsyncScript("fetch('/fence').then(() => arguments[0]())");
        assertThat(Stream.concat(shop.hits.stream(), other.hits.stream())).containsExactly("/fence");
    }

    @Test
    void whatIsAllowedWorksAndItsTextIsNotLogged() throws IOException {
        find("item").sendKeys("canary");
        new Select(find("size")).selectByVisibleText("L");
        assertThat(find("size").getDomProperty("value")).isEqualTo("L");
        find("word").click();

        Site.await(() -> shop.hits.contains("/buy item=canary&action=x"));
        assertThat(site.stored()).contains(shop.origin()).doesNotContain("canary");
    }

    @ParameterizedTest
    @ValueSource(strings = {"origin", "form", "button", "base", "path"})
    void aPageThatChangesAfterApprovalGetsNoClick(String change) {
        WebElement buy = governed("careful").findElement(By.id("buy"));
        var review = site.approveAfter(() -> {
            bare.executeScript(
                    switch (change) {
                        case "origin" -> "location = arguments[0]";
                        case "form" -> "order.setAttribute('action', arguments[0] + '/buy')";
                        case "button" -> "buy.setAttribute('formaction', arguments[0] + '/buy')";
                        case "base" -> "document.head.innerHTML = `<base href='${arguments[0]}'>`";
                        default -> "order.setAttribute('action', '/close-account')";
                    },
                    other.origin());
            Site.await(() -> !change.equals("origin") || bare.getCurrentUrl().startsWith(other.origin()));
        });

        assertThat(Site.denial(buy::click).code()).isEqualTo(Code.ACT_MISMATCH);

        assertThat(review.join().act().toString()).contains(shop.origin() + "/buy");
        bare.executeScript("document.head.innerHTML = ''");
        assertNothingHappened();
    }

    @Test
    void aPageThatStaysAsItWasGetsItsClick() {
        var _ = site.approveAfter(() -> {});

        governed("careful").findElement(By.id("buy")).click();

        Site.await(() -> shop.hits.contains("/buy item=&action=x"));
    }

    @Test
    void aFrameIsJudgedByItsOwnOrigin() {
        shop.page = "<iframe id=inner src='" + other.origin() + "'></iframe>";
        driver.get(shop.origin());

        assertThat(Site.denial(find("inner")::click).code()).isEqualTo(Code.MALFORMED_ACT);
        assertThat(Site.denial(() -> find("inner").sendKeys("a")).code()).isEqualTo(Code.MALFORMED_ACT);
        driver.switchTo().frame(find("inner"));
        assertThat(Site.denial(find("ask")::click).code()).isEqualTo(Code.SCOPE_MISMATCH);
        assertNothingHappened();
    }

    @Test
    void aFormThatPostsElsewhereCannotBeSubmittedInAnyWay() {
        bare.executeScript("order.setAttribute('action', arguments[0] + '/buy')", other.origin());

        assertThat(List.<Site.Attempt>of(
                        find("word")::click,
                        find("item")::submit,
                        () -> find("item").sendKeys(Keys.ENTER),
                        () -> find("buy").sendKeys(" ")))
                .map(attempt -> Site.denial(attempt).rule())
                .containsOnly("forms-stay");
        bare.executeScript("buy.setAttribute('formaction', '/buy')");
        assertThat(Site.denial(find("item")::submit).rule()).isEqualTo("forms-stay");
        assertNothingHappened();
    }

    @Test
    void everyWayRoundIsGovernedOrRefused() {
        JavascriptExecutor scripts = (JavascriptExecutor) driver;
        WebElement viaScript =
                (WebElement) ((List<?>) scripts.executeScript("return [arguments[0]]", find("all"))).getFirst();
        List<Site.Attempt> ways = List.of(
                () -> scripts.executeScript("buy.click()"),
                () -> scripts.executeAsyncScript("buy.click()"),
                () -> scripts.pin("buy.click()"),
                () -> new Actions(driver).click(find("buy")).perform(),
                () -> driver.get("javascript:buy.click()"),
                () -> driver.navigate().to(other.origin() + "/buy"),
                () -> driver.navigate()
                        .to(URI.create(shop.origin() + "@" + other.origin().substring("http://".length()))
                                .toURL()),
                () -> driver.switchTo().defaultContent().get(other.origin() + "/buy"),
                () -> driver.navigate().refresh(),
                () -> driver.manage().addCookie(new Cookie("a", "b")),
                () -> find("item").sendKeys(Keys.TAB, Keys.ENTER),
                () -> find("file").sendKeys(directory.resolve("policy.yaml").toString()),
                () -> driver.findElement(new ByChained(By.id("all"), By.id("item")))
                        .clear(),
                () -> driver.switchTo().activeElement().click(),
                viaScript::click);

        assertThat(ways)
                .allSatisfy(way -> assertThat(Site.denial(way).code()).isIn(Code.MALFORMED_ACT, Code.SCOPE_MISMATCH));
        assertThat(List.of(driver, viaScript))
                .noneMatch(each -> each instanceof WrapsDriver || each instanceof WrapsElement);
        assertNothingHappened();
    }

    @Test
    void aDialogIsAnsweredOnlyAsThePolicyAllows() {
        find("ask").click();

        assertThat(Site.denial(driver.switchTo().alert()::accept).code()).isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(Site.denial(() -> driver.get(shop.origin())).code()).isEqualTo(Code.FAIL_CLOSED);
        driver.switchTo().alert().dismiss();
        assertThat(bare.executeScript("return window.said")).isEqualTo(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.1", "2130706433", "0x7f.0.0.1", "127.0.0.1."})
    void aDenyHoldsForEverySpellingOfAHost(String host) {
        WebDriver open = under("{name: not-there, effect: deny, address: '" + other.origin() + "'}");

        var _ = Site.denial(() -> open.get(other.origin().replace("127.0.0.1", host) + "/buy"));

        assertNothingHappened();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a/../buy", "/a/%2e%2E/buy", "/b\tuy", "/a\\..\\buy", "/%62uy"})
    void aDenyHoldsForEverySpellingOfAPath(String path) {
        WebDriver open = under("{name: no-buying, effect: deny, when: 'args.url == \"" + shop.origin() + "/buy\"'}");

        var _ = Site.denial(() -> open.get(shop.origin() + path));

        assertNothingHappened();
    }

    @Test
    void aUrlThatOnlyABrowserWouldTakeStillWorks() {
        driver.get(shop.origin() + "/search?q=a é#top");

        assertThat(shop.hits).containsExactly("/search");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<svg><a xlink:href=THERE><rect id=it width=99 height=99 /></a></svg>",
                "<div><template shadowrootmode=open><a href=THERE><slot></slot></a></template><b id=it>go</b></div>",
                "<img id=it usemap=#m width=99 height=99 src=/><map name=m><area shape=default href=THERE></map>"
            })
    void noKindOfLinkIsFollowedUnseen(String page) {
        shop.page = page.replace("THERE", other.origin() + "/buy");
        driver.get(shop.origin());
        WebDriver open = under("{name: no-links, effect: deny, when: has(args.target.link)}");

        var _ = Site.denial(open.findElement(By.id("it"))::click);

        assertNothingHappened();
    }

    @Test
    void keysThatActBeyondTheirElementAreRefused() {
        assertThat(List.of(
                        Keys.chord(Keys.ALT, "b"),
                        Keys.chord(Keys.CONTROL, "v"),
                        Keys.chord(Keys.CONTROL, "ac"),
                        Keys.chord(Keys.SHIFT, Keys.INSERT),
                        Keys.chord(Keys.SHIFT, Keys.DELETE),
                        Keys.F5.toString()))
                .map(keys -> Site.denial(() -> find("item").sendKeys(keys)).code())
                .containsOnly(Code.MALFORMED_ACT);

        find("item").sendKeys("old", Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, Keys.chord(Keys.SHIFT, "n"), "ew");
        assertThat(find("item").getDomProperty("value")).isEqualTo("New");
    }

    @Test
    void anUploadIsJudgedByItsRealPath() throws IOException {
        Path secret = Files.writeString(directory.resolve("secret"), "canary").toRealPath();
        Path link = Files.createSymbolicLink(directory.resolve("photo"), secret);
        WebDriver open = under("{name: no-secret, effect: deny, when: '\"" + secret + "\" in args.files'}");

        assertThat(Site.denial(() -> open.findElement(By.id("file")).sendKeys(link.toString()))
                        .reason())
                .doesNotContain("cannot be decided");
    }

    @Test
    void anUploadIsJudgedAsItWasTypedToo() throws IOException {
        Path secret = Files.writeString(directory.resolve("secret"), "canary");
        Path link = Files.createSymbolicLink(directory.resolve("photo"), secret);
        WebDriver open = under("{name: no-photo, effect: deny, when: 'args.text.startsWith(\"" + link + "\")'}");

        assertThat(Site.denial(() -> open.findElement(By.id("file")).sendKeys(link.toString()))
                        .rule())
                .isEqualTo("no-photo");
    }

    @Test
    void aScriptGetsTheArgumentsThatThePolicySaw() {
        JavascriptExecutor open =
                (JavascriptExecutor) under("{name: no-seven, effect: deny, when: '[7] in args.arguments'}");

        assertThat(List.of(new int[] {7}, new Long[] {7L}, Set.of(7)))
                .map(seven ->
                        Site.denial(() -> open.executeScript("", 1, seven)).rule())
                .containsOnly("no-seven");
        assertThat(open.executeScript("return arguments[1]", 1, new String[] {"a", "b"}))
                .isEqualTo(List.of("a", "b"));
    }

    @Test
    void changingAWindowIsAnAct() {
        WebDriver.Window window = driver.manage().window();
        Dimension size = window.getSize();

        assertThat(List.<Site.Attempt>of(
                        () -> window.setSize(new Dimension(611, 477)), window::minimize, window::fullscreen))
                .map(attempt -> Site.denial(attempt).code())
                .containsOnly(Code.SCOPE_MISMATCH);

        assertThat(window.getSize()).isEqualTo(size);
        under("{name: other, effect: deny, verb: click}").manage().window().setSize(size);
    }

    @Test
    void aDenialNamesNoTenantRuleOrCondition() {
        WebDriver open = under("{name: acme-only, effect: deny, when: 'act.tenant != \"acme\" && has(args.page)'}");

        assertThatThrownBy(() -> open.navigate().refresh()).satisfies(thrown -> {
            for (Throwable each = thrown; each != null; each = each.getCause()) {
                assertThat(each.toString()).contains("EF-").doesNotContain("acme", "newco", "args.");
            }
        });
    }

    /** Returns a driver that may do anything but what one rule denies. */
    private WebDriver under(String deny) {
        site.close();
        site = Site.open(
                directory.resolve("open"), "rules: [{name: all, effect: allow, class: COMPUTER_USE}, " + deny + "]");
        return GovernedBrowser.of(site.egress(), bare, Intent.to("browser").tenant("newco"));
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/actions.md#Browsers", "org.openqa.selenium dev.holdgate.selenium", "WebDriver bare;", directory);
    }
}
