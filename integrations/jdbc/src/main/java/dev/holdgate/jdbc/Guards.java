package dev.holdgate.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stands in front of a connection and of everything that leads back to it. */
final class Guards {
    /** The more special come first. */
    private static final List<Class<?>> GUARDED = List.of(
            CallableStatement.class,
            PreparedStatement.class,
            Statement.class,
            ResultSet.class,
            DatabaseMetaData.class,
            java.sql.Array.class,
            Blob.class,
            NClob.class,
            Clob.class,
            Ref.class,
            Struct.class);

    private static final Set<String> ANY_THREAD = Set.of("cancel", "abort", "isClosed", "toString", "hashCode");
    private static final Set<String> WRITES_IN_PLACE = Set.of("insertRow", "updateRow", "deleteRow");

    private final Session session;
    private final Connection connection;

    Guards(Session session, Connection bare) {
        this.session = session;
        this.connection = (Connection) proxy(Connection.class, new Guard(bare, null, null));
    }

    Connection connection() {
        return connection;
    }

    /** Is an {@link InvocationHandler} that is never given null for its arguments. */
    interface Handler {
        @Nullable
        Object handle(Object self, Method method, Object[] arguments) throws SQLException;
    }

    private record Adapter(Handler handler) implements InvocationHandler {
        @Override
        public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments) throws SQLException {
            return handler.handle(self, method, arguments == null ? new Object[0] : arguments);
        }
    }

    static Object proxy(Class<?> type, Handler handler) {
        return Proxy.newProxyInstance(Guards.class.getClassLoader(), new Class<?>[] {type}, new Adapter(handler));
    }

    static @Nullable Object call(Object bare, Method method, Object[] arguments) throws SQLException {
        try {
            return method.invoke(bare, arguments);
        } catch (ReflectiveOperationException e) {
            switch (requireNonNullElse(e.getCause(), e)) {
                case SQLException own -> throw own;
                case RuntimeException own -> throw own;
                case Error own -> throw own;
                default -> throw new SQLException(e);
            }
        }
    }

    static Object unwrap(Object self, Method method, Object[] arguments) throws SQLException {
        boolean own = ((Class<?>) arguments[0]).isInstance(self);
        if (method.getName().equals("unwrap") && !own) {
            throw new SQLFeatureNotSupportedException(
                    "Holdgate does not hand out the driver's own objects, which could commit");
        }
        return method.getName().equals("unwrap") ? self : own;
    }

    private final class Guard implements Handler {
        private final Object bare;
        private final @Nullable Object parent;
        private final @Nullable Statements statements;

        Guard(Object bare, @Nullable Object parent, @Nullable Sql prepared) {
            this.bare = bare;
            this.parent = parent;
            this.statements = bare instanceof Statement statement ? new Statements(session, statement, prepared) : null;
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // A guard is equal only to itself.
        public @Nullable Object handle(Object self, Method method, Object[] arguments) throws SQLException {
            String name = method.getName();
            if (name.equals("equals")) {
                return self == arguments[0];
            } else if (name.equals("unwrap") || name.equals("isWrapperFor")) {
                return unwrap(self, method, arguments);
            } else if (ANY_THREAD.contains(name)) {
                return call(bare, method, arguments);
            } else if (name.equals("getStatement") && parent instanceof Statement) {
                return parent;
            } else if (WRITES_IN_PLACE.contains(name)
                    || ((bare instanceof Blob || bare instanceof Clob || bare instanceof Ref)
                            && name.matches("set.*|truncate"))) {
                throw session.refuse(Sql.refusal(
                        "'" + name + "' changes a row without a statement", "Use INSERT, UPDATE or DELETE."));
            }
            session.lock.lock();
            try {
                Sql prepared = bare instanceof Connection && name.startsWith("prepare")
                        ? session.read((String) arguments[0])
                        : null;
                Object result = bare instanceof Connection own
                        ? onConnection(own, method, arguments)
                        : statements != null ? statements.handle(method, arguments) : call(bare, method, arguments);
                return guarded(result, method.getReturnType(), self, prepared);
            } finally {
                session.lock.unlock();
            }
        }

        private @Nullable Object onConnection(Connection own, Method method, Object[] arguments) throws SQLException {
            switch (method.getName()) {
                case "getAutoCommit" -> {
                    return session.isAutoCommit();
                }
                case "setSavepoint" -> {
                    return session.mark((Savepoint) requireNonNull(call(own, method, arguments)));
                }
                case "setAutoCommit" -> session.setAutoCommit((Boolean) arguments[0]);
                case "setCatalog", "setShardingKey", "setShardingKeyIfValid" ->
                    throw session.refuse(Sql.refusal(
                            "the connection would go to another database than its address names",
                            "Take a connection to that one."));
                case "commit", "rollback" -> end(method.getName().equals("commit"), arguments);
                case "close" -> {
                    // Some drivers commit what is open when they close.
                    try (own) {
                        if (!own.isClosed() && !session.isAutoCommit()) {
                            own.rollback();
                        }
                    }
                }
                default -> {
                    if (session.hasStatements()
                            && method.getName().matches("setTransactionIsolation|setReadOnly|(begin|end)Request")) {
                        throw new SQLException("a transaction is open, which some drivers would commit", "25001");
                    }
                    return call(own, method, arguments);
                }
            }
            return null;
        }

        private void end(boolean commit, Object[] arguments) throws SQLException {
            if (session.isAutoCommit()) {
                throw new SQLException("the connection is in auto-commit mode", "25P01");
            } else if (commit) {
                session.commit();
            } else if (arguments.length == 0) {
                session.rollback();
            } else {
                session.rollback((Savepoint) arguments[0]);
            }
        }
    }

    private @Nullable Object guarded(
            @Nullable Object result, Class<?> declared, Object parent, @Nullable Sql prepared) {
        if (result == null || result instanceof Connection) {
            return result == null ? null : connection;
        }
        if (result.getClass() == Object[].class) {
            // The elements of an array or a row can lead back too.
            return Stream.of((Object[]) result)
                    .map(each -> guarded(each, Object.class, parent, null))
                    .toArray();
        }
        return GUARDED.stream()
                .filter(type -> declared.isInterface() ? type == declared : type.isInstance(result))
                .findFirst()
                .map(type -> proxy(type, new Guard(result, parent, prepared)))
                .orElse(result);
    }
}
