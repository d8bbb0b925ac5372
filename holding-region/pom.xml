<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holding-region</artifactId>
  <description>Holding regions and their pool, on the CPU and on CUDA.</description>

  <properties>
    <holdgate.testTier>4</holdgate.testTier>
    <!-- Nearly every other module waits for these tests. -->
    <forkCount>2</forkCount>
    <holdgate.module>dev.holdgate.region</holdgate.module>
    <holdgate.skipDouble>false</holdgate.skipDouble>
    <holdgate.skipEager>false</holdgate.skipEager>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>egress-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>cuda-bindings</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>native</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <!-- A build that skips compiling tests makes no test kit to depend on. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.holdgate</groupId>
          <artifactId>egress-core</artifactId>
          <type>test-jar</type>
        </dependency>
        <dependency>
          <groupId>org.jcuda</groupId>
          <artifactId>jcuda</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.jcuda</groupId>
          <artifactId>jcuda-natives</artifactId>
          <classifier>linux-x86_64</classifier>
        </dependency>
      </dependencies>
    </profile>

    <!-- For native/test-sanitized. ASan has to be the first library that the JVM loads. -->
    <profile>
      <id>sanitize</id>
      <activation>
        <property>
          <name>holdgate.asan</name>
        </property>
      </activation>
      <properties>
        <holdgate.double>${maven.multiModuleProjectDirectory}/native/target/double-sanitized</holdgate.double>
        <holdgate.skipEager>true</holdgate.skipEager>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>driver-double</id>
                <configuration>
                  <environmentVariables>
                    <LD_PRELOAD>${holdgate.asan}</LD_PRELOAD>
                    <!-- The JVM handles its own faults, and frees little at exit. -->
                    <ASAN_OPTIONS>handle_segv=0:detect_leaks=0</ASAN_OPTIONS>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- For native/pack-gpu-host: what the tests need where there is no Maven. -->
    <profile>
      <id>gpu-pack</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <outputDirectory>${holdgate.packLib}</outputDirectory>
                  <!-- 9 MB that only AssertJ's soft assertions use. -->
                  <excludeArtifactIds>byte-buddy</excludeArtifactIds>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
