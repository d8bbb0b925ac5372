<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-integrations</artifactId>
  <packaging>pom</packaging>
  <description>One small artifact for each outside system. Each brings the rest of Holdgate with it.</description>

  <modules>
    <module>cuda-ipc</module>
    <module>micrometer</module>
    <module>onnxruntime</module>
    <module>djl</module>
    <module>chat</module>
    <module>openai</module>
    <module>langchain4j</module>
    <module>spring-ai</module>
    <module>spring-boot-starter</module>
    <module>http</module>
    <module>payments</module>
    <module>records</module>
    <module>shell</module>
    <module>selenium</module>
    <module>jdbc</module>
    <module>mcp</module>
    <module>fleet</module>
    <module>junit</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>holding-region</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>ped-embedded</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>${holdgate.module}</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The launchers build no tests, and so need no test kit. -->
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
          <artifactId>test-kit</artifactId>
        </dependency>
        <dependency>
          <groupId>dev.holdgate</groupId>
          <artifactId>egress-core</artifactId>
          <type>test-jar</type>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
