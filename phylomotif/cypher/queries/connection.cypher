// name: terminate
// Ends the transactions that carry this connection's tag in their metadata.
SHOW TRANSACTIONS YIELD transactionId AS our_id, metaData WHERE metaData.phylomotif = $tag
TERMINATE TRANSACTIONS our_id YIELD message RETURN message

// name: ping
RETURN 1

// name: lock
// Lock.id is unique, so this waits until no other open transaction has created the node.
CREATE (:Lock {id: 0})

// name: transaction_memory
// Returns the memory that all open transactions may use together, as text such as "2.10GiB".
SHOW SETTINGS 'dbms.memory.transaction.total.max' YIELD value RETURN value
