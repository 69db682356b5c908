# The application sees only the input. The reference and the expectations are for judges.
- input: Can I get a refund?
  reference: Yes, within 30 days of purchase.
  expect:
    - icontains: 30 days
- input: How do I reset my password?
  reference: Use "Forgot password" on the sign-in page.
- input: Do you ship to Canada?
  reference: Yes, to the US and Canada.
- input: Can I change the address of an order?
  reference: Yes, until it leaves the warehouse.
