import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import java.sql.*;
import javax.sql.*;
import dev.holdgate.jdbc.*;

Egress egress;
DataSource pool;

void main() throws Exception {
DataSource governed = GovernedJdbc.dataSource(egress, pool, () -> Intent.to("crm").agent("support"));
try (Connection connection = governed.getConnection();
        Statement statement = connection.createStatement()) {
    statement.executeUpdate("delete from notes");         // throws, and deletes nothing, past ten rows
}
}
