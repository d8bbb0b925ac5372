<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>native</artifactId>
  <description>The CUDA kernels, as PTX.</description>

  <properties>
    <holdgate.module>dev.holdgate.kernels</holdgate.module>
  </properties>

  <profiles>
    <!-- The driver double goes to target/double, and into no jar. -->
    <profile>
      <id>tests</id>
      <activation>
        <os>
          <name>linux</name>
        </os>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>driver-double</id>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${project.basedir}/build-double</executable>
                  <skip>${skipTests}</skip>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
