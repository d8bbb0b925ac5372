<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>cuda-bindings</artifactId>
  <description>Bindings to the CUDA driver API.</description>

  <properties>
    <holdgate.module>dev.holdgate.cuda</holdgate.module>
    <holdgate.excludedTags>double | jextract</holdgate.excludedTags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda</artifactId>
      <optional>true</optional>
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
      </dependencies>
    </profile>

    <!-- -Djextract=PATH compares the bindings with what that jextract generates from cuda.h. -->
    <profile>
      <id>jextract</id>
      <activation>
        <property>
          <name>jextract</name>
        </property>
      </activation>
      <properties>
        <holdgate.excludedTags>double</holdgate.excludedTags>
      </properties>
    </profile>
  </profiles>
</project>
