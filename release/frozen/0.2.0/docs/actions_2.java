import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import org.openqa.selenium.*;
import dev.holdgate.selenium.*;

Egress egress;
WebDriver bare;

void main() throws Exception {
WebDriver driver = GovernedBrowser.of(egress, bare, Intent.to("browser").agent("shopper"));
driver.get("https://shop.example/basket");
driver.findElement(By.id("checkout")).click();
}
