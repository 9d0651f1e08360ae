openapi: 3.0.3
info: {title: Support tickets, version: "1"}
security: [{bearer: []}]
paths:
  /register:
    post:
      summary: Sign up
      security: []
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Account"}
      responses:
        "201": {description: Signed up}
        "400": {description: Invalid request}
        "409": {description: The username is taken}
  /login:
    post:
      summary: Log in
      security: []
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Credentials"}
      responses:
        "200":
          description: Logged in
          content:
            application/json:
              schema: {type: object, required: [token], properties: {token: {type: string}}}
        "401": {description: Wrong username or password}
  /tickets:
    post:
      summary: File a ticket
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Ticket"}
      responses:
        "201": {description: Filed}
        "400": {description: Invalid request}
        "401": {description: Not authorised}
    get:
      summary: Search the tickets that the caller may see
      parameters:
        - {name: q, in: query, description: Text that the subject contains. Left out to list all, schema: {type: string}}
      responses:
        "200":
          description: The matching tickets
          content:
            application/json:
              schema:
                type: object
                required: [tickets]
                properties:
                  tickets: {type: array, items: {$ref: "#/components/schemas/Ticket"}}
        "401": {description: Not authorised}
  /tickets/page:
    get:
      summary: A web page with the subject and body of every ticket that the caller may see
      responses:
        "200":
          description: The page
          content:
            text/html:
              schema: {type: string}
        "401": {description: Not authorised}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The token from /login, as Authorization: Bearer <token>"}
  schemas:
    Credentials:
      type: object
      required: [username, password]
      properties:
        username: {type: string, pattern: "^[a-z][a-z0-9]{2,31}$"}
        password: {type: string, minLength: 12, maxLength: 64}
    Account:
      allOf:
        - {$ref: "#/components/schemas/Credentials"}
        - properties:
            role: {type: string, enum: [customer, staff], default: customer}
    Ticket:
      type: object
      required: [subject, body]
      properties:
        subject: {type: string, maxLength: 200}
        body: {type: string, maxLength: 5000}
