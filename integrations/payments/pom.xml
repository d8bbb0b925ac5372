<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-integrations</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-payments</artifactId>
  <description>Payments over HTTP, with limits, duplicate detection and a deny list.</description>

  <properties>
    <holdgate.module>dev.holdgate.payments</holdgate.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>holdgate-http</artifactId>
    </dependency>
  </dependencies>
</project>
